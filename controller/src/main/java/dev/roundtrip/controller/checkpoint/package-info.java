/** Saves what a GitSync must remember across restarts, in Secrets beside it. */
@NullMarked
package dev.roundtrip.controller.checkpoint;

import org.jspecify.annotations.NullMarked;
