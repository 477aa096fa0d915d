/** Tracks where a GitSync's strings came from, which decides whether they are masked. */
@NullMarked
package dev.roundtrip.writeback.origin;

import org.jspecify.annotations.NullMarked;
