/** Other programs: those that run to an end, those that serve, and the controller. */
@NullMarked
package dev.roundtrip.e2e.process;

import org.jspecify.annotations.NullMarked;
