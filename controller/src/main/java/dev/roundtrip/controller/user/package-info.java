/** Reads and acts on a GitSync with a user's own rights, for both the commands and the dashboard. */
@NullMarked
package dev.roundtrip.controller.user;

import org.jspecify.annotations.NullMarked;
