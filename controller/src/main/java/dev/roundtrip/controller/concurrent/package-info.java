/** Threads, timers, back-off and fair queues. Nothing here knows Kubernetes or Git. */
@NullMarked
package dev.roundtrip.controller.concurrent;

import org.jspecify.annotations.NullMarked;
