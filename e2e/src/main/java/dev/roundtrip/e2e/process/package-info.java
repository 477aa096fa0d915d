/** Runs and talks to other programs: commands, servers and the controller. */
@NullMarked
package dev.roundtrip.e2e.process;

import org.jspecify.annotations.NullMarked;
