/** The status of a GitSync, and the rules that derive its conditions. */
@NullMarked
package dev.roundtrip.controller.api.status;

import org.jspecify.annotations.NullMarked;
