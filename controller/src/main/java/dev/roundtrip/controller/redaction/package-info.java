/** Finds out which of a GitSync's values are secret, for its redactor. */
@NullMarked
package dev.roundtrip.controller.redaction;

import org.jspecify.annotations.NullMarked;
