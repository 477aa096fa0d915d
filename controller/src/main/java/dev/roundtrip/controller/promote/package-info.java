/** Writes live values into the source's files, and verifies each edit by rendering again. */
@NullMarked
package dev.roundtrip.controller.promote;

import org.jspecify.annotations.NullMarked;
