@NullMarked
package dev.roundtrip.writeback.model;

import org.jspecify.annotations.NullMarked;
