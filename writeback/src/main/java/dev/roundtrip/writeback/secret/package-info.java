/** Finds secrets in text, by their value, their shape or their name. */
@NullMarked
package dev.roundtrip.writeback.secret;

import org.jspecify.annotations.NullMarked;
