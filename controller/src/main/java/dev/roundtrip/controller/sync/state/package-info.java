/**
 * The state of one GitSync's loop. Only this package changes it, through named transitions that publish events. Unless
 * a method says otherwise, it must be called on the loop.
 */
@NullMarked
package dev.roundtrip.controller.sync.state;

import org.jspecify.annotations.NullMarked;
