/** A stand-in for the kubelet, which reports on Pods without running them. */
@NullMarked
package dev.roundtrip.e2e.kubelet;

import org.jspecify.annotations.NullMarked;
