/** The controller's HTTP server: probes, metrics and the push webhook. */
@NullMarked
package dev.roundtrip.controller.http;

import org.jspecify.annotations.NullMarked;
