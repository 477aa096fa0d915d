package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.YamlReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import tools.jackson.databind.JsonNode;

/** Runs each row of a YAML table as a test. */
public final class Tables {
    private Tables() {}

    /** @param file a map from each row's name to the row */
    public static Stream<DynamicTest> of(String file, Consumer<JsonNode> check) {
        try (InputStream table = Tables.class.getResourceAsStream(file)) {
            return YamlReader.read(file, table.readAllBytes()).properties().stream()
                    .map(row -> DynamicTest.dynamicTest(row.getKey(), () -> {
                        try {
                            check.accept(row.getValue());
                        } catch (AssertionError e) {
                            throw new AssertionError(row.getKey() + ": " + e.getMessage(), e);
                        }
                    }));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<String> strings(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).toList();
    }
}
