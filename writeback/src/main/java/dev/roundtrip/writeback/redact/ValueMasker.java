package dev.roundtrip.writeback.redact;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.origin.ObjectOrigin;
import dev.roundtrip.writeback.origin.Place;
import dev.roundtrip.writeback.origin.SecretKnowledge;
import dev.roundtrip.writeback.origin.ValueLine;
import dev.roundtrip.writeback.secret.Identifiers;
import dev.roundtrip.writeback.secret.KnownSecrets;
import dev.roundtrip.writeback.secret.Rarity;
import dev.roundtrip.writeback.secret.SecretDigests;
import dev.roundtrip.writeback.secret.SecretShapes;
import dev.roundtrip.writeback.secret.SecretSpans;
import dev.roundtrip.writeback.secret.TokenFormats;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Copies part of an object, replacing each secret with a digest. A value that came from a secret is masked in its
 * place. Otherwise, a line that the repository has as a literal at that place stays readable. Any other line is
 * searched for known secrets, and for the names and shapes of unknown ones.
 *
 * @param ownData the object's own values, if it is a Secret
 */
record ValueMasker(
        SecretDigests digests,
        SecretKnowledge knowledge,
        ObjectOrigin origin,
        DeclaredLines declared,
        @Nullable KnownSecrets ownData) {
    private static final int LONGEST_LINE = 500;

    JsonNode copy(Place place, JsonNode node) {
        if (node.isObject()) {
            ObjectNode copy = Json.object();
            node.forEachEntry((field, child) -> {
                // The redactor masks checksums afterwards, because they do not prevent an apply.
                boolean checksum = child.isString() && knowledge.isChecksum(field);
                copy.set(key(place, field), checksum ? child : copy(place.field(field, node), child));
            });
            return copy;
        }
        if (node.isArray()) {
            ArrayNode copy = Json.array();
            for (int i = 0; i < node.size(); i++) {
                copy.add(copy(place.item(i, node), node.path(i)));
            }
            return copy;
        }
        if (node.isNull() || node.isMissingNode()) {
            return node;
        }
        String text = node.asString();
        SecretSpans spans = new SecretSpans(text);
        if (node.isString()) {
            findInString(place, spans);
        } else if (node.isNumber() && !isLiteral(place, text)) {
            findKnown(place, spans, isPortOrCount(place.name()) ? Rarity.DISTINCT : Rarity.WORD);
        }
        findTraced(place, spans, node.isString());
        String masked = spans.masked(digests);
        return masked.equals(text) ? node : Json.string(masked);
    }

    String key(Place parent, String key) {
        Place place = parent.key();
        boolean fieldName = Place.isFieldName(key);
        if (fieldName && parent.zone() != Place.Zone.DATA && origin.parts().isEmpty()) {
            return key;
        }
        SecretSpans spans = new SecretSpans(key);
        if (fieldName) {
            knowledge.findIn(spans, Rarity.UNIQUE);
        } else if (!isLiteral(place, key)) {
            knowledge.findIn(spans, Rarity.DISTINCT);
            TokenFormats.findIn(spans);
        }
        origin.partsAt(place).forEach(part -> spans.addEach(part, true));
        return spans.masked(digests);
    }

    private void findInString(Place place, SecretSpans spans) {
        if (!isLiteral(place, spans.text())) {
            findKnown(place, spans, Rarity.WORD);
            if (place.zone() != Place.Zone.SCHEMA) {
                SecretShapes.findNamed(place.name(), spans);
                SecretShapes.findCredentials(spans);
                SecretShapes.findSettings(spans);
            }
            unmarkLiteralLines(place, spans);
        }
        SecretShapes.findPrivateKeys(spans);
        if (ownData != null && place.zone() == Place.Zone.DATA) {
            ownData.findIn(spans, KnownSecrets.Filter.ALL);
        }
    }

    /** Names, labels and identifiers keep the record usable, so only rarer secrets are masked in them. */
    private void findKnown(Place place, SecretSpans spans, Rarity minRarity) {
        SecretSpans candidates = new SecretSpans(spans.text());
        knowledge.findIn(candidates, minRarity);
        if (candidates.isEmpty()) {
            return;
        }
        boolean structural = place.zone() == Place.Zone.NAME
                || (place.zone() == Place.Zone.LABEL && declared.has(place.name(), spans.text()));
        boolean identifier = place.zone() == Place.Zone.SCHEMA || Identifiers.isField(place.name());
        knowledge.findIn(
                spans,
                identifier ? Rarity.UNIQUE : structural ? Rarity.DISTINCT : minRarity,
                (from, to, rarity) -> rarity != Rarity.WORD || !isRenderedFolder(place, spans.text(), from, to));
    }

    /** Whether a word is a folder in a rendered path, like {@code /opt/vendor/}. Tracing would have found a secret. */
    private boolean isRenderedFolder(Place place, String text, int from, int to) {
        if (!text.startsWith("/", from - 1) || !text.startsWith("/", to)) {
            return false;
        }
        // A long line may hold many such folders, so look only at the text nearby to keep the cost linear.
        int start = Math.max(0, from - LONGEST_LINE);
        String near = text.substring(start, Math.min(text.length(), to + LONGEST_LINE));
        int at = from - start;
        return declared.has(
                place.name(),
                near.substring(near.lastIndexOf('\n', at) + 1, ValueLine.endOf(near, at))
                        .strip());
    }

    private void findTraced(Place place, SecretSpans spans, boolean string) {
        Set<String> parts = origin.partsAt(place);
        if (parts.isEmpty()) {
            return;
        }
        parts.forEach(spans::addPart);
        if (!spans.isEmpty()) {
            knowledge.findNames(spans, true);
        }

        if (string && place.isFreeForm() && !Identifiers.isField(place.name())) {
            findReplacedValues(place, spans, parts);
        }
    }

    /** A different value in a secret's place is probably an earlier or later secret, such as another deployer's. */
    private void findReplacedValues(Place place, SecretSpans spans, Set<String> parts) {
        Predicate<String> secretSetting = declared.secretSettings(place.name(), parts);
        String text = spans.text();
        for (int from = 0, to; from < text.length(); from = to + 1) {
            to = ValueLine.endOf(text, from);
            String line = text.substring(from, to).strip();
            if (!line.isEmpty() && !declared.has(place.name(), line) && secretSetting.test(line)) {
                int start = text.indexOf(line, from);
                spans.add(start + ValueLine.setting(line).length(), start + line.length());
            }
        }
    }

    private boolean isLiteral(Place place, String text) {
        for (int from = 0, to; from < text.length(); from = to + 1) {
            to = ValueLine.endOf(text, from);
            String line = text.substring(from, to).strip();
            if (!line.isEmpty() && !isLiteralLine(place, line)) {
                return false;
            }
        }
        return true;
    }

    private void unmarkLiteralLines(Place place, SecretSpans spans) {
        String text = spans.text();
        for (int from = spans.isEmpty() ? text.length() : 0, to; from < text.length(); from = to + 1) {
            to = ValueLine.endOf(text, from);
            String line = text.substring(from, to).strip();
            if (!line.isEmpty() && isLiteralLine(place, line)) {
                spans.unmark(Math.max(0, from - 1), to + 1);
            }
        }
    }

    private boolean isLiteralLine(Place place, String line) {
        return origin.isLiteral(line) && declared.has(place.name(), line);
    }

    private static boolean isPortOrCount(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return lower.endsWith("port") || lower.endsWith("seconds") || lower.endsWith("generation");
    }
}
