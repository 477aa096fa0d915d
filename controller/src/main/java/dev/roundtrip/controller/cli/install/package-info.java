/** The {@code install} and {@code uninstall} commands. */
@NullMarked
package dev.roundtrip.controller.cli.install;

import org.jspecify.annotations.NullMarked;
