/** A complete installation on loopback, for the demo, the benchmark and the stories. */
@NullMarked
package dev.roundtrip.e2e.sandbox;

import org.jspecify.annotations.NullMarked;
