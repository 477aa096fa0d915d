package dev.roundtrip.renderer.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.SemverRange;
import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Compares ranges with the Masterminds/semver inside the real {@code helm}, which templates reach as semverCompare. */
class RangesAgainstHelmTest {
    private static final List<String> OPERATORS = List.of("", "=", "!=", ">", ">=", "<", "<=", "~", "~>", "^");
    private static final List<String> NUMBERS = List.of("0", "0", "1", "1", "2", "01", "1767060000", "20260102030405");
    private static final List<String> ENDINGS =
            List.of("", "", "", "", "-0", "-rc.2", "-rc.10", "-rc", "-1767060000123", "+9");

    private final Random random = new Random(7);

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String numbers(int count) {
        return any(List.of("", "", "v"))
                + String.join(
                        ".",
                        IntStream.range(0, count).mapToObj(_ -> any(NUMBERS)).toList());
    }

    private String term() {
        int count = 1 + random.nextInt(3);
        String operator = any(OPERATORS);
        String wildcard = count < 3 && random.nextBoolean() ? any(List.of(".x", ".*")) : "";
        return operator + numbers(count) + wildcard + any(ENDINGS);
    }

    private String range() {
        return switch (random.nextInt(8)) {
            case 0 -> term() + ", " + term();
            case 1 -> term() + " " + term();
            case 2 -> term() + " || " + term();
            case 3 -> numbers(2) + " - " + numbers(3);
            default -> term();
        };
    }

    @Test
    void aRangeAdmitsWhatHelmAdmits(@TempDir Path folder) throws Exception {
        List<String> versions = IntStream.range(0, 150)
                .mapToObj(_ -> numbers(Math.min(3, 1 + random.nextInt(5))) + any(ENDINGS))
                .toList();
        List<String> ranges = new ArrayList<>(List.of("*", "x", "*-0", ">=*", "~*", "~0.0.0", "^0.0", "^0.0.0"));
        IntStream.range(0, 300).forEach(_ -> ranges.add(range()));
        ObjectNode values = Json.object();
        versions.forEach(values.putArray("versions")::add);
        ranges.forEach(values.putArray("ranges")::add);
        SourceFolder project = new SourceFolder(folder)
                .chart("app", "")
                .file("app/values.yaml", Json.print(values))
                .file("app/templates/a.yaml", """
                        apiVersion: v1
                        kind: ConfigMap
                        metadata: {name: a}
                        answers:
                        {{- range $range := .Values.ranges }}
                          - "{{ range $.Values.versions }}{{ semverCompare $range . | ternary "y" "n" }}{{ end }}"
                        {{- end }}
                        """);

        JsonNode answers =
                project.render("app").objects().getFirst().manifest().tree().path("answers");

        List<String> differences = new ArrayList<>();
        for (int i = 0; i < ranges.size(); i++) {
            SemverRange range = SemverRange.parse(ranges.get(i));
            for (int j = 0; j < versions.size(); j++) {
                boolean helm = answers.get(i).stringValue().charAt(j) == 'y';
                if (range.matches(versions.get(j)) != helm) {
                    differences.add("%s admits %s for Helm: %s".formatted(ranges.get(i), versions.get(j), helm));
                }
            }
        }
        assertThat(differences).isEmpty();
    }
}
