/** Turns the files of one revision into manifests. */
@NullMarked
package dev.roundtrip.renderer;

import org.jspecify.annotations.NullMarked;
