/** Requests to the Kubernetes API, with discovery, retries and errors. */
@NullMarked
package dev.roundtrip.controller.cluster;

import org.jspecify.annotations.NullMarked;
