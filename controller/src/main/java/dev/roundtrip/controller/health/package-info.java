/** Evaluates the health of a live object. */
@NullMarked
package dev.roundtrip.controller.health;

import org.jspecify.annotations.NullMarked;
