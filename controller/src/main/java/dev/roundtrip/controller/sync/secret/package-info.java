/** Tells a GitSync's redactor which values are secret, before anything that holds them is shown or recorded. */
@NullMarked
package dev.roundtrip.controller.sync.secret;

import org.jspecify.annotations.NullMarked;
