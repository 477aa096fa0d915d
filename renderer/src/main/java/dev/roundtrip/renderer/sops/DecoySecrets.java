package dev.roundtrip.renderer.sops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.compare.DerivedValues;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes the inputs of a second Kustomize build, in which every secret value is replaced by a decoy. Letters and digits
 * change and punctuation stays, so that delimiters still split a value and base64 is still valid.
 */
public final class DecoySecrets {
    private static final Pattern ASSIGNMENT = Pattern.compile("([\\w. -]++= *+)(?!=*+\\s*+$)(.*+)");

    /** By default {@code sops} also encrypts what identifies a manifest, which is no secret. */
    static final List<FieldPath> IDENTITY = List.of(
            FieldPath.of("apiVersion"),
            FieldPath.of("kind"),
            FieldPath.of("type"),
            FieldPath.of("metadata", "name"),
            FieldPath.of("metadata", "namespace"),
            FieldPath.of("metadata", "labels"));

    /** In a list's item, these tell Kustomize where a patch belongs. */
    private static final Set<String> PATCH_KEYS = Set.of("name", "op", "path", "from", "$patch");

    private DecoySecrets() {}

    /** Returns {@code decrypted} with a decoy for each value that is encrypted in {@code part}. */
    static byte[] of(SopsPart part, byte[] decrypted) {
        return switch (part.format()) {
            case CLEAR -> decrypted;
            case YAML, JSON ->
                ofDocuments(
                        YamlReader.valuesIfYaml(decrypted),
                        YamlReader.valuesIfYaml(part.text().getBytes(UTF_8)));
            case DOTENV, INI -> ofLines(decrypted, part.text());
            case BINARY -> {
                List<JsonNode> documents = YamlReader.valuesIfYaml(decrypted);
                boolean manifests = !documents.isEmpty() && documents.stream().allMatch(each -> each.has("kind"));
                yield manifests ? ofDocuments(documents, List.of()) : ofLines(decrypted, "");
            }
        };
    }

    /** Returns {@code rendering} with decoys in its Secrets and its derived values. */
    public static RenderResult of(RenderResult rendering) {
        Map<ObjectKey, List<DerivedValue>> places =
                rendering.derived().stream().collect(Collectors.groupingBy(DerivedValue::object));
        List<RenderedObject> objects = new ArrayList<>();
        for (RenderedObject object : rendering.objects()) {
            ObjectKey key = object.manifest().key();
            if (!key.isSecret() && !places.containsKey(key)) {
                objects.add(object);
                continue;
            }
            ObjectNode tree = object.manifest().tree();
            for (String field : key.isSecret() ? List.of("data", "stringData") : List.<String>of()) {
                tree.path(field).properties().forEach(entry -> entry.setValue(decoyOf(entry.getValue())));
            }
            places.getOrDefault(key, List.of()).forEach(place -> change(tree, place));
            objects.add(object.with(Manifest.of(tree)));
        }
        return rendering.with(objects);
    }

    private static void change(ObjectNode tree, DerivedValue place) {
        JsonNode value = place.path().get(tree);
        if (value.isString() && place.parts().stream().allMatch(value.stringValue()::contains)) {
            String text = value.stringValue();
            for (String part : place.parts()) {
                text = text.replace(part, decoyOf(part));
            }
            place.path().set(tree, Json.string(text));
        } else if (!value.isMissingNode() && !DerivedValues.isKey(place)) {
            place.path().set(tree, decoyOf(value));
        }
    }

    private static byte[] ofDocuments(List<JsonNode> decrypted, List<JsonNode> committed) {
        List<JsonNode> changed = new ArrayList<>();
        for (int i = 0; i < decrypted.size(); i++) {
            JsonNode document = decrypted.get(i);
            JsonNode written = committed.size() == decrypted.size() ? committed.get(i) : Json.ABSENT;
            changed.add(ofNode(FieldPath.ROOT, document, written, document.has("kind")));
        }
        return YamlWriter.writeAll(changed.stream());
    }

    /** @param written the same place in the committed file, or absent if all of that is encrypted */
    private static JsonNode ofNode(FieldPath path, JsonNode node, JsonNode written, boolean manifest) {
        if (manifest && IDENTITY.contains(path)) {
            return node;
        }
        if (node.isObject()) {
            ObjectNode copy = Json.object();
            node.forEachEntry(
                    (name, value) -> copy.set(name, ofNode(path.field(name), value, written.path(name), manifest)));
            return copy;
        }
        if (node.isArray()) {
            // An encrypted comment is an item of its own.
            List<JsonNode> items = written.valueStream()
                    .filter(item -> !Json.text(item).endsWith("type:comment]"))
                    .toList();
            ArrayNode copy = Json.array();
            for (int i = 0; i < node.size(); i++) {
                JsonNode item = items.size() == node.size() ? items.get(i) : Json.ABSENT;
                copy.add(ofNode(path.child(new Step.Index(i)), node.get(i), item, manifest));
            }
            return copy;
        }
        if (path.length() == 0 || node.equals(written)) {
            return node;
        }
        String parent = path.parent().lastField();
        if (parent.equals("literals") && Json.text(node).contains("=")) {
            String literal = node.stringValue();
            int value = literal.indexOf('=') + 1;
            return Json.string(literal.substring(0, value) + decoyOf(literal.substring(value)));
        }
        return path.length() > 1 && parent.isEmpty() && PATCH_KEYS.contains(path.lastField()) ? node : decoyOf(node);
    }

    private static byte[] ofLines(byte[] decrypted, String committed) {
        Set<String> clear = committed.lines().map(line -> line.replace(" ", "")).collect(Collectors.toSet());
        return new String(decrypted, UTF_8)
                .lines()
                .map(line -> {
                    Matcher assignment = ASSIGNMENT.matcher(line);
                    if (line.isBlank() || clear.contains(line.replace(" ", ""))) {
                        return line;
                    }
                    return assignment.matches() ? assignment.group(1) + decoyOf(assignment.group(2)) : decoyOf(line);
                })
                .collect(Collectors.joining(
                        "\n", "", decrypted.length > 0 && decrypted[decrypted.length - 1] == '\n' ? "\n" : ""))
                .getBytes(UTF_8);
    }

    private static JsonNode decoyOf(JsonNode value) {
        if (value.isNumber()) {
            return IntNode.valueOf(value.asString().equals("1") ? 2 : 1);
        }
        if (value.isBoolean()) {
            return BooleanNode.valueOf(!value.booleanValue());
        }
        return value.isString() ? Json.string(decoyOf(value.stringValue())) : value;
    }

    private static String decoyOf(String text) {
        StringBuilder decoy = new StringBuilder();
        text.codePoints().map(DecoySecrets::next).forEach(decoy::appendCodePoint);
        return decoy.toString().equals(text) && !text.isBlank() ? "x" : decoy.toString();
    }

    private static int next(int c) {
        return switch (c) {
            case 'z' -> 'a';
            case 'Z' -> 'A';
            case '9' -> '1';
            default -> !Character.isLetterOrDigit(c) ? c : c < 128 ? c + 1 : 'x';
        };
    }
}
