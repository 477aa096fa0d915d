/** A whole installation on loopback, as the demo and the user stories need it. */
@NullMarked
package dev.roundtrip.e2e.sandbox;

import org.jspecify.annotations.NullMarked;
