/** Holds a folder's commits, in memory and on disk, until they are pushed. */
@NullMarked
package dev.roundtrip.writeback.queue;

import org.jspecify.annotations.NullMarked;
