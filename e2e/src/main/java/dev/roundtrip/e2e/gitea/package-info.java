/** Runs the real Gitea, as a Git host, a chart repository and an OCI registry. */
@NullMarked
package dev.roundtrip.e2e.gitea;

import org.jspecify.annotations.NullMarked;
