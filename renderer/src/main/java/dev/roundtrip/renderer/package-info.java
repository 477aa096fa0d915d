/** Turns the files of one revision into manifests. {@link dev.roundtrip.renderer.Renderer} is the entry point. */
@NullMarked
package dev.roundtrip.renderer;

import org.jspecify.annotations.NullMarked;
