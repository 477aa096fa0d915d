/** Leader election, the fence that stops a former leader's writes, and the controller's heartbeat. */
@NullMarked
package dev.roundtrip.controller.lease;

import org.jspecify.annotations.NullMarked;
