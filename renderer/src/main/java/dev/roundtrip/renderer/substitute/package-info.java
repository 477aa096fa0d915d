/** Replaces {@code ${var}} expressions as Flux does. */
@NullMarked
package dev.roundtrip.renderer.substitute;

import org.jspecify.annotations.NullMarked;
