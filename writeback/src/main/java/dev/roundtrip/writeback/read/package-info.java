@NullMarked
package dev.roundtrip.writeback.read;

import org.jspecify.annotations.NullMarked;
