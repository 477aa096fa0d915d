@NullMarked
package dev.roundtrip.writeback.format;

import org.jspecify.annotations.NullMarked;
