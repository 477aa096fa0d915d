/** Replaces the secrets in manifests, values and messages with digests. */
@NullMarked
package dev.roundtrip.writeback.redact;

import org.jspecify.annotations.NullMarked;
