package dev.roundtrip.controller.plan.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.order.Normaliser;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class DuplicateEnvVarsTest {
    private static final List<String> NAMES = List.of("A", "B", "C", "INHERITED");
    private static final List<String> PIECES =
            List.of("$(A)", "$(B)", "$(C)", "$(INHERITED)", "$(UNSET)", "$$", "$", "$(", "(", ")", "A", "x");

    @Test
    void theContainerGetsWhatTheListAsWrittenWouldGiveIt() {
        Random random = new Random(1);
        for (int i = 0; i < 3_000; i++) {
            ArrayNode written = Json.array();
            for (int entries = random.nextInt(7); entries >= 0; entries--) {
                ObjectNode entry = written.addObject().put("name", NAMES.get(random.nextInt(NAMES.size())));
                if (random.nextInt(6) == 0) {
                    entry.putObject("valueFrom").putObject("secretKeyRef").put("key", "$(A)" + entries);
                } else {
                    entry.put(
                            "value",
                            random.ints(random.nextInt(4), 0, PIECES.size())
                                    .mapToObj(PIECES::get)
                                    .collect(Collectors.joining()));
                }
            }

            JsonNode folded = fold(written);

            assertThat(folded.findValuesAsString("name")).doesNotHaveDuplicates();
            assertThat(environment(folded)).as("%s from %s", folded, written).isEqualTo(environment(written));
        }
    }

    @Test
    void aVariableThatKeepsDoublingDoesNotGrowTheManifestWithIt() {
        ArrayNode written = Json.array();
        for (int i = 0; i < 60; i++) {
            written.addObject().put("name", "A").put("value", "$(A)$(A)");
        }

        assertThat(Json.print(fold(written))).hasSizeLessThan(20_000);
    }

    private static JsonNode fold(ArrayNode env) {
        ObjectNode pod = Json.object().put("apiVersion", "v1").put("kind", "Pod");
        pod.putObject("spec").putArray("containers").addObject().set("env", env.deepCopy());
        return Normaliser.normalise(Manifest.of(pod), "shop").manifest().tree().at("/spec/containers/0/env");
    }

    /** The kubelet's rules, with one variable from {@code envFrom}. */
    private static Map<String, String> environment(JsonNode env) {
        Map<String, String> values = new HashMap<>(Map.of("INHERITED", "from-elsewhere"));
        for (JsonNode entry : env) {
            values.put(
                    Json.text(entry, "name"),
                    entry.has("valueFrom")
                            ? Json.text(entry, "valueFrom", "secretKeyRef", "key")
                            : Pattern.compile("\\$\\$|\\$\\(([^)]*)\\)")
                                    .matcher(Json.text(entry, "value"))
                                    .replaceAll(match -> Matcher.quoteReplacement(
                                            match.group(1) == null
                                                    ? "$"
                                                    : values.getOrDefault(match.group(1), match.group()))));
        }
        values.keySet().retainAll(NAMES);
        return values;
    }
}
