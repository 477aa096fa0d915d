/** The {@code create} command, which builds a GitSync and its Secrets from flags. */
@NullMarked
package dev.roundtrip.controller.cli.create;

import org.jspecify.annotations.NullMarked;
