/** Pushes queued commits to the state branch, and handles races, outages and refusals. */
@NullMarked
package dev.roundtrip.writeback.push;

import org.jspecify.annotations.NullMarked;
