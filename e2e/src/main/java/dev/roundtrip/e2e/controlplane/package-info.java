/** A real Kubernetes control plane on loopback, without containers or a kubelet. */
@NullMarked
package dev.roundtrip.e2e.controlplane;

import org.jspecify.annotations.NullMarked;
