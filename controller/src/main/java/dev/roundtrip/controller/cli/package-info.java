/** The entry point of the command line, with its help and error output. */
@NullMarked
package dev.roundtrip.controller.cli;

import org.jspecify.annotations.NullMarked;
