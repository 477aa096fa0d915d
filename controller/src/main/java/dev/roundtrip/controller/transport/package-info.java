/** Sets the JDK's HTTP client up for a kubeconfig's cluster: its TLS and its proxy. */
@NullMarked
package dev.roundtrip.controller.transport;

import org.jspecify.annotations.NullMarked;
