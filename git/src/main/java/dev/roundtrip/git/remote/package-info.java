/** Talks to a Git server over HTTP or SSH: credentials, limits and the explanation of failures. */
@NullMarked
package dev.roundtrip.git.remote;

import org.jspecify.annotations.NullMarked;
