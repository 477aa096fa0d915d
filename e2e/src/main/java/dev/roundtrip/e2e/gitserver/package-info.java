/** A Git server on loopback, for the tests and the demo. */
@NullMarked
package dev.roundtrip.e2e.gitserver;

import org.jspecify.annotations.NullMarked;
