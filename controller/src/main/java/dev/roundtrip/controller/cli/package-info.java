/** The {@code roundtrip} command: one class per subcommand, over a shared {@link Invocation}. */
@NullMarked
package dev.roundtrip.controller.cli;

import org.jspecify.annotations.NullMarked;
