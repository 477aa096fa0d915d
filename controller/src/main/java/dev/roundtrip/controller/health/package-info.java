/** Whether a live object works, judged from the object alone. */
@NullMarked
package dev.roundtrip.controller.health;

import org.jspecify.annotations.NullMarked;
