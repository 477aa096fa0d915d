@NullMarked
package dev.roundtrip.controller.cli.command;

import org.jspecify.annotations.NullMarked;
