@NullMarked
package dev.roundtrip.controller.cli.run;

import org.jspecify.annotations.NullMarked;
