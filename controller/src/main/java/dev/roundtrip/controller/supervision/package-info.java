/** Tells when a thread has died or is stuck, and what /healthz then answers. */
@NullMarked
package dev.roundtrip.controller.supervision;

import org.jspecify.annotations.NullMarked;
