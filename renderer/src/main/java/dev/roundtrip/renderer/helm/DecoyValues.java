package dev.roundtrip.renderer.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.chart.ChartFiles;
import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.generated.Decoys;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.ValuesDocument;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A render's values with a decoy in place of each secret one.
 *
 * <p>A Secret or an encrypted file often holds settings too, such as a number of replicas or an image's tag. Those stay,
 * since half of the render would otherwise count as computed from a secret.
 */
final class DecoyValues {
    /** A shorter one of the inherited secrets counts only as a whole value. */
    private static final int SHORTEST_PART = 6;

    private final ChartSettings chartSettings;
    private final Set<String> inherited;
    private final List<ValuesDocument> documents = new ArrayList<>();
    private final Map<String, byte[]> defaults = new HashMap<>();
    private final Set<String> replaced = new HashSet<>();
    private final Set<String> settings = new HashSet<>();
    private final List<String> open = new ArrayList<>();

    /** @param inherited values that are secret in whichever document they occur */
    DecoyValues(ChartWords words, Set<String> inherited) {
        this.chartSettings = new ChartSettings(words);
        this.inherited = inherited;
    }

    /**
     * Adds the next document.
     *
     * @param secrets the whole values that are secret in it
     */
    void add(ValuesDocument document, Set<String> secrets) throws RenderException {
        String yaml = new String(
                disguised(document.label(), document.yaml().getBytes(UTF_8), secrets, document.secretParts()), UTF_8);
        documents.add(new ValuesDocument(document.label(), yaml, document.secret(), document.secretParts()));
    }

    /** Adds those of the chart's own values files that were encrypted. */
    void addDefaults(ChartFiles committed, ChartFiles decrypted, Set<String> secrets) throws RenderException {
        for (String prefix : committed.charts()) {
            String path = prefix + "values.yaml";
            byte[] plain = decrypted.files().get(path);
            if (plain != null && !Arrays.equals(plain, committed.files().get(path))) {
                defaults.put(path, disguised(committed.displayPath(path), plain, secrets, Set.of()));
            }
        }
    }

    List<ValuesDocument> documents() {
        return documents;
    }

    ChartFiles inChart(ChartFiles chart) {
        return chart.with(defaults);
    }

    /** The secret values that have a decoy. */
    Set<String> replaced() {
        return replaced;
    }

    /** Whether a value came with the secret ones, and only as a setting. */
    boolean isSetting(String value) {
        return settings.contains(value) && !replaced.contains(value);
    }

    /** All keys, and the values that have no decoy. */
    List<String> open() {
        return open;
    }

    private byte[] disguised(String label, byte[] yaml, Set<String> secrets, Set<String> parts) throws RenderException {
        StringBuilder written = new StringBuilder();
        boolean changed = false;
        for (YamlReader.Document document : ManifestFile.documents(label, yaml)) {
            JsonNode decoy = disguised("", "", document.value(), text -> {
                if (secrets.contains(text)) {
                    return Decoys.of(text);
                }
                return withDecoys(text, parts);
            });
            changed |= !decoy.equals(document.value());
            written.append(written.isEmpty() ? "" : "---\n").append(new String(YamlWriter.write(decoy), UTF_8));
        }
        return changed ? written.toString().getBytes(UTF_8) : yaml;
    }

    private String withDecoys(String text, Set<String> parts) {
        List<String> found = new ArrayList<>(parts);
        inherited.stream()
                .filter(secret -> secret.length() >= SHORTEST_PART || secret.equals(text))
                .forEach(found::add);
        String decoy = text;
        for (String part : found) {
            decoy = part.isEmpty() || !text.contains(part) ? decoy : decoy.replace(part, Decoys.of(part));
        }
        return decoy;
    }

    private JsonNode disguised(String parent, String key, JsonNode value, UnaryOperator<String> decoys) {
        if (value.isObject()) {
            ObjectNode map = Json.object();
            open.addAll(value.propertyNames());
            // In a list of environment variables, the name says what the value is.
            value.forEachEntry((name, child) -> map.set(
                    name, disguised(key, name.equals("value") ? Json.text(value, "name") : name, child, decoys)));
            return map;
        }
        if (value.isArray()) {
            ArrayNode list = Json.array();
            value.forEach(item -> list.add(disguised(parent, key, item, decoys)));
            return list;
        }
        if (!value.isString() && !value.isNumber()) {
            return value;
        }
        String text = value.asString();
        String decoy = decoys.apply(text);
        if (decoy.equals(text) || chartSettings.isSetting(parent, key, text)) {
            open.add(text);
            settings.add(text);
            return value;
        }
        replaced.add(text);
        return value.isNumber() && decoy.matches("-?[1-9]\\d*+(?:\\.\\d++)?") ? Json.parse(decoy) : Json.string(decoy);
    }
}
