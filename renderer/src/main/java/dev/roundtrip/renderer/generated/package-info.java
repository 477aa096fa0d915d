/** Keeps the values that a chart generates, such as passwords, the same from one render to the next. */
@NullMarked
package dev.roundtrip.renderer.generated;

import org.jspecify.annotations.NullMarked;
