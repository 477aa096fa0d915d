package dev.roundtrip.writeback;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.secret.Digests;
import dev.roundtrip.writeback.secret.KnownSecrets;
import dev.roundtrip.writeback.secret.SecretShapes;
import dev.roundtrip.writeback.secret.Spans;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Copies a tree, with a digest for each secret that its value, shape or name gives away. */
record Masking(Digests digests, KnownSecrets known, Declared declared) {
    JsonNode copy(Place place, JsonNode node) {
        if (node.isObject()) {
            ObjectNode copy = Json.object();
            node.forEachEntry((field, child) -> copy.set(key(place, field), copy(place.field(field, node), child)));
            return copy;
        }
        if (node.isArray()) {
            ArrayNode copy = Json.array();
            for (int i = 0; i < node.size(); i++) {
                copy.add(copy(place.item(i, node), node.path(i)));
            }
            return copy;
        }
        if (!node.isString() && !node.isNumber()) {
            return node;
        }
        String text = node.asString();
        String masked =
                node.isString() ? string(place, text) : knownIn(place, text).masked(digests);
        return masked.equals(text) ? node : Json.string(masked);
    }

    /** A key of letters alone is taken for a field's name, even if some secret is the same word. */
    String key(Place parent, String key) {
        return key.chars().allMatch(Character::isLetter)
                ? key
                : knownIn(parent, key).masked(digests);
    }

    private String string(Place place, String text) {
        Spans spans = knownIn(place, text);
        SecretShapes.findPrivateKeys(spans);
        if (!declared.has(place.name(), text)) {
            SecretShapes.findNamed(place.name(), spans);
            SecretShapes.findCredentials(spans);
            SecretShapes.findSettings(spans);
        }
        return spans.masked(digests);
    }

    private Spans knownIn(Place place, String text) {
        Spans spans = new Spans(text);
        if (place.zone() != Place.Zone.NAME) {
            known.findIn(spans);
        }
        return spans;
    }
}
