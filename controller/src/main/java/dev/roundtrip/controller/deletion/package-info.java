/** Reads from the cluster what a deletion would destroy or disturb, and deletes objects. */
@NullMarked
package dev.roundtrip.controller.deletion;

import org.jspecify.annotations.NullMarked;
