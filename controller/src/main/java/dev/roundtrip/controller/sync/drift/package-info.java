/** Undoes manual changes and deletions, unless a hold is in force. */
@NullMarked
package dev.roundtrip.controller.sync.drift;

import org.jspecify.annotations.NullMarked;
