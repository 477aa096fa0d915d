/** Finds the values that a render computes from secrets, by comparing it with a render of decoys. */
@NullMarked
package dev.roundtrip.renderer.compare;

import org.jspecify.annotations.NullMarked;
