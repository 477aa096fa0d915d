/** Decides what a deploy does and in which order, without I/O or a clock. */
@NullMarked
package dev.roundtrip.controller.plan.order;

import org.jspecify.annotations.NullMarked;
