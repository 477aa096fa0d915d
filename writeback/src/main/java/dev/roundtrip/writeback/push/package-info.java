@NullMarked
package dev.roundtrip.writeback.push;

import org.jspecify.annotations.NullMarked;
