/** What is remembered for a GitSync, stored in Secrets beside it. */
@NullMarked
package dev.roundtrip.controller.record;

import org.jspecify.annotations.NullMarked;
