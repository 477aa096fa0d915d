/** Runs child programs in private folders, with limits on time, output and memory. */
@NullMarked
package dev.roundtrip.renderer.process;

import org.jspecify.annotations.NullMarked;
