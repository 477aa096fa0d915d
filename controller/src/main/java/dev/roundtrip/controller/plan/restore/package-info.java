/** Decides what a restore copies from another cluster's record, and tracks the objects that composites create. */
@NullMarked
package dev.roundtrip.controller.plan.restore;

import org.jspecify.annotations.NullMarked;
