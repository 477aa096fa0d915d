/** The size limits of a render, and the memory budget that all GitSyncs share. */
@NullMarked
package dev.roundtrip.renderer.limits;

import org.jspecify.annotations.NullMarked;
