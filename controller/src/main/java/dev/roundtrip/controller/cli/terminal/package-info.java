@NullMarked
package dev.roundtrip.controller.cli.terminal;

import org.jspecify.annotations.NullMarked;
