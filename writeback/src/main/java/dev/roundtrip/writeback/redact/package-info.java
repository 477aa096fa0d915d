@NullMarked
package dev.roundtrip.writeback.redact;

import org.jspecify.annotations.NullMarked;
