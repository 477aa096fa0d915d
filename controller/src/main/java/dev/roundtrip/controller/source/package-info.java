/** Turns a GitSync's spec into a snapshot of its source, and into the inputs of a render. */
@NullMarked
package dev.roundtrip.controller.source;

import org.jspecify.annotations.NullMarked;
