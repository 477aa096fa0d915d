/** Reads a state branch's files and history. */
@NullMarked
package dev.roundtrip.writeback.read;

import org.jspecify.annotations.NullMarked;
