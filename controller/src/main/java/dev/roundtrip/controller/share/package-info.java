/** Who gets the next of a limited number of slots. It has no clock and no thread. */
@NullMarked
package dev.roundtrip.controller.share;

import org.jspecify.annotations.NullMarked;
