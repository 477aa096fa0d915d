/** The HTTP client for Git hosts and chart repositories, with the proxy and TLS settings that all clients share. */
@NullMarked
package dev.roundtrip.git.net;

import org.jspecify.annotations.NullMarked;
