/** Decides which dropped objects may be deleted, without I/O or a clock. */
@NullMarked
package dev.roundtrip.controller.plan.deletion;

import org.jspecify.annotations.NullMarked;
