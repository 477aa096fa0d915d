/** Requests to the Kubernetes API, discovery and shared watches. */
@NullMarked
package dev.roundtrip.controller.cluster;

import org.jspecify.annotations.NullMarked;
