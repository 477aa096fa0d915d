/**
 * What to send so that an object ends as a first deploy of its manifest would leave it. Pure: no I/O and no clock.
 */
@NullMarked
package dev.roundtrip.controller.plan.write;

import org.jspecify.annotations.NullMarked;
