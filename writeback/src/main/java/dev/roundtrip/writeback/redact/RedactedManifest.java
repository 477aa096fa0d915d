package dev.roundtrip.writeback.redact;

import tools.jackson.databind.node.ObjectNode;

/**
 * A manifest that is safe to show.
 *
 * @param digested whether a digest stands in for some value, so that it must not be applied
 */
public record RedactedManifest(ObjectNode tree, boolean digested) {}
