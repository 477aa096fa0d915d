package dev.roundtrip.writeback;

import tools.jackson.databind.node.ObjectNode;

/**
 * A manifest that is safe to show.
 *
 * @param digested whether a digest stands in for some value, so that it must not be applied
 */
public record Redacted(ObjectNode tree, boolean digested) {}
