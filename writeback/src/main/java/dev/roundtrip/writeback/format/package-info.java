/** Turns observations into the files and commit messages of the state branch. */
@NullMarked
package dev.roundtrip.writeback.format;

import org.jspecify.annotations.NullMarked;
