@NullMarked
package dev.roundtrip.writeback.queue;

import org.jspecify.annotations.NullMarked;
