package dev.roundtrip.renderer.substitute;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Replaces the variables in one parsed document. It works on each key and scalar by itself, so that a value can neither
 * be cut short by YAML's punctuation nor add fields.
 */
public final class VariableReplacer {

    private final Envsubst envsubst;
    private final String subject;
    private final Collection<String> secrets;
    private final List<DerivedValue> places = new ArrayList<>();
    private ObjectKey object = ObjectKey.of(Json.ABSENT);

    /** @param secrets decrypted values. A message must not quote a part of one that only looks like a variable */
    public VariableReplacer(Envsubst envsubst, String subject, Collection<String> secrets) {
        this.envsubst = envsubst;
        this.subject = subject;
        this.secrets = secrets;
    }

    public JsonNode in(JsonNode document) throws RenderException {
        object = ObjectKey.of(document);
        return replace(FieldPath.ROOT, document);
    }

    /** The fields that contain the value of a secret variable. For a key, the text is the key. */
    public List<DerivedValue> secretPlaces() {
        return places;
    }

    private JsonNode replace(FieldPath path, JsonNode node) throws RenderException {
        if (node.isObject()) {
            return replaceInMap(path, node);
        }
        if (node.isArray()) {
            ArrayNode copy = Json.array();
            for (int i = 0; i < node.size(); i++) {
                copy.add(replace(path.child(new Step.Index(i)), node.get(i)));
            }
            return copy;
        }
        if (!Json.text(node).contains("$")) {
            return node;
        }
        Envsubst.Expanded expanded = expand(path, node.stringValue());
        JsonNode value = ScalarTypes.read(expanded, path, object.isSecret() || object.is("", "ConfigMap"));
        note(path, value.isNull() ? "" : value.asString(), expanded);
        return value;
    }

    private JsonNode replaceInMap(FieldPath path, JsonNode map) throws RenderException {
        ObjectNode copy = Json.object();
        for (Map.Entry<String, JsonNode> entry : map.properties()) {
            String key = entry.getKey();
            if (key.contains("$")) {
                Envsubst.Expanded expanded = expand(path, key);
                key = ScalarTypes.text(expanded);
                note(path.field(key), key, expanded);
            }
            if (copy.has(key)) {
                throw new RenderException("%s: two keys of %s are the same once variables are replaced. Keep one"
                        .formatted(subject, displayPath(path)));
            }
            copy.set(key, replace(path.field(key), entry.getValue()));
        }
        return copy;
    }

    private Envsubst.Expanded expand(FieldPath path, String text) throws RenderException {
        Envsubst.Expanded expanded = envsubst.expand(text);
        if (expanded.unset().isEmpty()) {
            return expanded;
        }
        String name = expanded.unset();
        String start = "${" + name;
        if (secrets.stream().anyMatch(secret -> secret.contains(start) && !secret.equals(start + "}"))) {
            name = "that its secret value names";
        }
        throw new RenderException(("%s: at %s, the variable %s is not set. Set it in spec.kustomize.substitute or"
                        + " substituteFrom, give it a default as in ${name:=default}, or write $${ to keep it as text")
                .formatted(subject, displayPath(path), name));
    }

    /** The path for a message. It stops before the first key that came from a secret variable. */
    private FieldPath displayPath(FieldPath path) {
        return places.stream()
                .map(DerivedValue::path)
                .filter(place -> place.covers(path))
                .findFirst()
                .map(FieldPath::parent)
                .orElse(path);
    }

    /** Remembers the secret parts of a field. If parsing the scalar changed their text, the whole value counts as secret. */
    private void note(FieldPath path, String text, Envsubst.Expanded expanded) {
        List<String> parts = expanded.secretParts();
        if (!parts.isEmpty() && !text.isEmpty()) {
            places.add(new DerivedValue(object, path, text, parts).rewritten(object, text));
        }
    }
}
