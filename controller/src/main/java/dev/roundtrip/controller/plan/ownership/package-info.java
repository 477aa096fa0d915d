/** Decides who wins each field of an object, without I/O or a clock. Start at {@link ObjectPlanner}. */
@NullMarked
package dev.roundtrip.controller.plan.ownership;

import org.jspecify.annotations.NullMarked;
