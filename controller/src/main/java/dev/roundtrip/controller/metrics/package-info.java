/** The Prometheus metrics. */
@NullMarked
package dev.roundtrip.controller.metrics;

import org.jspecify.annotations.NullMarked;
