/** Who owns a field, and what to write. Pure: no I/O and no clock. {@link Planner} is the way in. */
@NullMarked
package dev.roundtrip.controller.plan;

import org.jspecify.annotations.NullMarked;
