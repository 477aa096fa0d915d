/** The GitSync resource, and the annotations through which users send requests to it. */
@NullMarked
package dev.roundtrip.controller.api;

import org.jspecify.annotations.NullMarked;
