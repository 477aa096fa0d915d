/** Reads and writes the GitSync types as JSON. */
@NullMarked
package dev.roundtrip.controller.api.json;

import org.jspecify.annotations.NullMarked;
