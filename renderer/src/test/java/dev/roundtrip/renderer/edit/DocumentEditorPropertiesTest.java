package dev.roundtrip.renderer.edit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlWriter;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Random changes to random documents, in block YAML with comments, in flow YAML and in JSON. */
class DocumentEditorPropertiesTest {
    private static final List<String> KEYS = List.of("a", "b", "name", "x.y/z", "no", "1", "k: v", "é😀");
    private static final List<String> STRINGS = List.of(
            "x",
            "",
            "y",
            "1e3",
            "a: b",
            "a #b",
            " pad ",
            "it's \"so\"",
            "[1]",
            "a,b",
            "-",
            "---",
            "*x",
            "😀",
            "l1\nl2",
            "l1\nl2\n",
            "l\n\n",
            " l\nm",
            "\t",
            "\\u",
            "\u0085",
            "\u2028",
            "~",
            "shop:1");

    @Test
    void theFileReadsBackAsWantedAndItsOtherLinesStay() {
        for (int seed = 0; seed < (Boolean.getBoolean("roundtrip.long") ? 50_000 : 1500); seed++) {
            Random random = new Random(seed);
            ObjectNode document = Json.object().set("spec", value(random, 3));
            document.put("z", 1);
            String file = spell(document, random);
            ObjectNode wanted = document.deepCopy();
            FieldPath path = place(document, random);
            JsonNode value = random.nextInt(6) == 0 ? Json.ABSENT : value(random, 2);
            path.set(wanted, value);
            boolean oneLine = isShort(path.get(document)) && isShort(value);

            assertThatCode(() -> check(file, wanted, oneLine))
                    .as("seed %d: %s = %s in%n%s", seed, path, value, file)
                    .doesNotThrowAnyException();
        }
    }

    private static void check(String file, ObjectNode wanted, boolean oneLine) throws UneditableException {
        byte[] edited = DocumentEditor.edit(file.getBytes(UTF_8), 0, wanted);
        String after = new String(edited, UTF_8);

        assertThat(Json.print(YamlReader.read("file", edited))).isEqualTo(Json.print(wanted));
        assertThat(after.replace("\r\n", "")).doesNotContain(file.contains("\r\n") ? "\n" : "\r");
        assertThat(after.contains("# head") && after.contains("# foot")).isEqualTo(file.contains("# head"));
        if (file.startsWith("{")) {
            assertThat(Json.print(Json.parse(after))).isEqualTo(Json.print(wanted));
        }
        if (oneLine) {
            List<String> old = file.lines().toList();
            assertThat(after.lines()).hasSameSizeAs(old);
            assertThat(after.lines().filter(line -> !old.contains(line))).hasSizeLessThan(2);
            assertThat(after.split("# note", -1)).hasSameSizeAs(file.split("# note", -1));
        }
    }

    private static boolean isShort(JsonNode value) {
        return value.isValueNode() && !Json.text(value).contains("\n");
    }

    private static String spell(ObjectNode document, Random random) {
        String body = switch (random.nextInt(5)) {
            case 0 -> document.toPrettyString() + "\n";
            case 1 -> "# head\n" + new ValueFormatter(false, 2, 0, false).flow(document, "", "") + "\n# foot\n";
            case 2 ->
                "# head\n" + new ValueFormatter(false, 4, 2, true).field("spec", document.path("spec"), 0)
                        + "\nz: 1\n# foot\n";
            default ->
                new String(YamlWriter.write(document), UTF_8)
                        .lines()
                        .map(line -> line.matches(".*(: \\d+|\\{}|\\[]|\")") ? line + " # note" : line)
                        .collect(Collectors.joining("\n", "# head\n", "\n# foot\n"));
        };
        return random.nextBoolean() ? body : body.replace("\n", "\r\n");
    }

    private static FieldPath place(JsonNode document, Random random) {
        FieldPath path = FieldPath.of("spec");
        while (path.get(document).isContainer() && random.nextInt(5) > 0) {
            JsonNode node = path.get(document);
            List<String> names = node.isEmpty() || random.nextInt(4) == 0 ? KEYS : List.copyOf(node.propertyNames());
            path = node.isArray()
                    ? path.child(new Step.Index(random.nextInt(node.size() + 1)))
                    : path.field(names.get(random.nextInt(names.size())));
        }
        return path;
    }

    private static JsonNode value(Random random, int depth) {
        int kind = random.nextInt(depth == 0 ? 3 : 9);
        if (kind == 0) {
            return Json.parse(List.of("0", "17", "-2.5", "true", "null").get(random.nextInt(5)));
        }
        if (kind < 3) {
            return Json.string(STRINGS.get(random.nextInt(STRINGS.size())));
        }
        ArrayNode list = Json.array();
        ObjectNode map = Json.object();
        for (int i = random.nextInt(4); i > 0; i--) {
            JsonNode child = value(random, depth - 1);
            list.add(child);
            map.set(KEYS.get(random.nextInt(KEYS.size())), child);
        }
        return kind < 5 ? list : map;
    }
}
