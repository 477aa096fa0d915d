/** The {@code run} command, which starts the controller, and its logging. */
@NullMarked
package dev.roundtrip.controller.cli.run;

import org.jspecify.annotations.NullMarked;
