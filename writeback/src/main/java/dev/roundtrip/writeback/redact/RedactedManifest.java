package dev.roundtrip.writeback.redact;

import tools.jackson.databind.node.ObjectNode;

/** A manifest that is safe to show. If it is {@code digested}, a value was replaced, so it must not be applied. */
public record RedactedManifest(ObjectNode tree, boolean digested) {}
