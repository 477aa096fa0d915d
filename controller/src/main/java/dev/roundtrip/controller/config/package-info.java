/** How the controller was started. */
@NullMarked
package dev.roundtrip.controller.config;

import org.jspecify.annotations.NullMarked;
