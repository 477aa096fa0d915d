package dev.roundtrip.renderer.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class YamlWriterTest {
    private static final List<String> PIECES =
            List.of((" ¦ ¦\n¦\n¦\t¦\r¦a¦text¦y¦no¦On¦null¦~¦0¦1¦08¦e3¦0x¦0o¦0b¦_¦.¦-¦+¦:¦: ¦#¦ #¦'¦\"¦\\¦/¦L"
                            + "¦---¦...¦<<¦=¦*¦&¦!¦|¦>¦%¦@¦`¦?¦,¦[¦]¦{¦}¦.inf¦2024-01-15¦é¦😀¦\0¦\u001B¦\u007F¦\u0085¦\u00A0¦\u2028"
                            + "¦\u2029¦\uFEFF¦\uFFFD¦\uFFFE¦\uDB80\uDC00¦"
                            + "long ".repeat(40))
                    .split("¦", -1));

    private static String write(String json) {
        return new String(YamlWriter.write(Json.parse(json)), UTF_8);
    }

    @Test
    void writesThePlainStyleOfKubectl() {
        assertThat(write("""
                {"z": [{"b": [], "a": {}}, ["x"]], "script": "one\\ntwo\\n", "on": "yes", "port": "80", "none": null,
                 "any": "*", "image": "nginx:1.25", "cpu": "500m", "ip": "10.0.0.1", "day": "2024-01-15",
                 "half": 0.5, "tiny": 1e-7, "time": "12:30", "words": "%s"}
                """.formatted("word ".repeat(30) + "end")))
                .isEqualTo("""
                any: '*'
                cpu: 500m
                day: "2024-01-15"
                half: 0.5
                image: nginx:1.25
                ip: 10.0.0.1
                none: null
                "on": "yes"
                port: "80"
                script: |
                  one
                  two
                time: "12:30"
                tiny: 1e-07
                words: %s
                z:
                - a: {}
                  b: []
                - - x
                """.formatted("word ".repeat(30) + "end"));
    }

    @Test
    void equalValuesGiveEqualBytes() {
        assertThat(write("{\"a\": 1.0, \"b\": 1e19, \"c\": -0.0}"))
                .isEqualTo(write("{\"c\": 0, \"b\": 10000000000000000000, \"a\": 1}"));
    }

    @Test
    void awkwardManifestsReadBackEqual() throws Exception {
        List<JsonNode> objects = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/yaml"))) {
            for (Path file :
                    files.filter(name -> name.toString().endsWith(".want")).toList()) {
                String want = Files.readString(file).strip();
                Json.parse(want.equals("error") ? "[]" : want).forEach(objects::add);
            }
        }
        assertThat(objects).hasSizeGreaterThan(40);
        assertReadBack(objects);
    }

    @Test
    void randomStringsKeysAndNumbersReadBackEqual() throws Exception {
        Random random = new Random(Long.getLong("seed", 1));
        assertReadBack(Stream.generate(() -> randomObject(random))
                .limit(Integer.getInteger("objects", 1500))
                .toList());
    }

    private static JsonNode randomObject(Random random) {
        ObjectNode object = Json.object().put("apiVersion", "v1").put("kind", "Blob");
        object.putObject("metadata").put("name", "a");
        object.putObject("spec")
                .put(randomText(random), randomText(random))
                .putArray(randomText(random))
                .add(randomText(random))
                .add(random.nextLong() >> random.nextInt(64))
                .add(random.nextGaussian() * Math.pow(10, random.nextInt(-30, 30)))
                .addObject()
                .put(randomText(random), random.nextBoolean());
        return object.put("z" + randomText(random), randomText(random)).put(randomText(random), randomText(random));
    }

    private static String randomText(Random random) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(6), 0, PIECES.size()).forEach(piece -> text.append(PIECES.get(piece)));
        return text.toString();
    }

    private static void assertReadBack(List<JsonNode> objects) throws Exception {
        for (JsonNode object : objects) {
            byte[] yaml = YamlWriter.write(object);
            assertSame(YamlReader.read(new String(yaml, UTF_8), yaml), object);
        }
        List<JsonNode> read = Kubectl.read(YamlWriter.writeAll(objects.stream()));
        assertThat(read).hasSameSizeAs(objects);
        for (int i = 0; i < objects.size(); i++) {
            assertSame(read.get(i), objects.get(i));
        }
    }

    private static void assertSame(JsonNode read, JsonNode written) {
        assertThat(Json.same(read, written))
                .as(() -> "wrote %s%nread  %s".formatted(Json.print(written), Json.print(read)))
                .isTrue();
    }
}
