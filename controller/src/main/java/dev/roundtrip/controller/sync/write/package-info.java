/**
 * Writes or deletes one object at a time, and decides which GitSync may do so. Unless a method says otherwise, it is
 * for a worker.
 */
@NullMarked
package dev.roundtrip.controller.sync.write;

import org.jspecify.annotations.NullMarked;
