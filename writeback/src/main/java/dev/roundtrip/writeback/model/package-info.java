/** The values that the controller passes to a state folder, and gets back from it. */
@NullMarked
package dev.roundtrip.writeback.model;

import org.jspecify.annotations.NullMarked;
