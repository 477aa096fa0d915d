/** Prints lines, tables, JSON, YAML and progress safely on a terminal. */
@NullMarked
package dev.roundtrip.controller.cli.terminal;

import org.jspecify.annotations.NullMarked;
