/** Which replica may write: Leases, the election, and the deadline that fences a leader. */
@NullMarked
package dev.roundtrip.controller.lease;

import org.jspecify.annotations.NullMarked;
