/** Feeds a GitSync's folder on the state branch with what happens to its objects. */
@NullMarked
package dev.roundtrip.controller.sync.journal;

import org.jspecify.annotations.NullMarked;
