package dev.roundtrip.writeback.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.difflib.UnifiedDiffUtils;
import com.sun.management.ThreadMXBean;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.writeback.redact.Redactor;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** What is shown of an object costs in proportion to its size, counted in bytes allocated, and never overflows the stack. */
class LargeValuesTest {
    private static final Redactor REDACTOR = new Redactor(new byte[] {1}, List.of());

    @ParameterizedTest
    @ValueSource(strings = {"aB3", "word ", "{\"token\": \"x\"}, ", "key=\\\"", "- \n", "eyJa.ghp_", "0"})
    void aLongRunOfAnythingIsRedactedAndWritten(String unit) {
        assertRedactedAndWritten(unit.repeat((128 << 10) / unit.length()));
    }

    @Test
    void theLargestValueThatAConfigMapHoldsIsRedactedAndWritten() {
        assertRedactedAndWritten("a word ".repeat((1 << 20) / 7));
    }

    private static void assertRedactedAndWritten(String value) {
        ObjectNode object = object("ConfigMap");
        object.putObject("data").put("settings", value);

        Manifest shown =
                Manifest.of(REDACTOR.manifest(Manifest.of(object), null).tree());

        assertThat(YamlReader.documents("live.yaml", YamlWriter.write(shown.tree()))
                        .getFirst()
                        .value()
                        .equals(shown.tree()))
                .isTrue();
        assertThat(ChangeLine.print(Json.string(value))).hasSizeLessThan(300);
    }

    @Test
    void aSecretsKeysAreRedactedAtALinearCost() {
        assertLinear(size -> {
            ObjectNode secret = object("Secret");
            secret.withObject("/metadata/annotations").put("note", "rotated");
            IntStream.range(0, size).forEach(i -> secret.withObject("/data").put("key-" + i, "dmFsdWU" + i % 10));
            ObjectKey key = ObjectKey.of(secret);
            REDACTOR.manifest(Manifest.of(secret), null);
            secret.path("data")
                    .forEachEntry(
                            (name, value) -> REDACTOR.value(key, FieldPath.of("data", name), value, false, secret));
        });
    }

    @Test
    void aDiffOfALongListIsExactAndLinear() {
        assertLinear(size -> {
            List<String> from = items(5 * size, 1);
            List<String> to = items(5 * size, 2);
            assertThat(UnifiedDiff.of("a", from, "b", to).lines().filter(line -> line.matches("[-+] .*")))
                    .hasSize(10 * size);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 300, 100_000})
    void aLongDiffLeadsFromOneTextToTheOther(int differentLines) throws Exception {
        Random random = new Random(differentLines);
        List<String> from =
                random.ints(1500, 0, differentLines).mapToObj(n -> "line " + n).toList();
        List<String> to = new ArrayList<>(from);
        for (int i = 0; i < 50; i++) {
            to.add(random.nextInt(to.size()), to.remove(random.nextInt(to.size())) + (i % 2 == 0 ? "" : " changed"));
        }
        List<String> diff = UnifiedDiff.of("a", from, "b", to).lines().toList();

        assertThat(UnifiedDiffUtils.parseUnifiedDiff(diff).applyTo(from)).isEqualTo(to);
    }

    private static List<String> items(int count, int weight) {
        return IntStream.range(0, count)
                .boxed()
                .flatMap(i -> Stream.of("name: " + i, " weight: " + weight))
                .toList();
    }

    private static ObjectNode object(String kind) {
        ObjectNode object = Json.object().put("apiVersion", "v1").put("kind", kind);
        object.putObject("metadata").put("name", "it");
        return object;
    }

    private static void assertLinear(IntConsumer work) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] costs = IntStream.of(100, 100, 1000)
                .mapToLong(size -> {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    work.accept(size);
                    return threads.getCurrentThreadAllocatedBytes() - before;
                })
                .toArray();
        assertThat(costs[2]).isLessThan(15 * costs[1]);
    }
}
