package dev.roundtrip.e2e.harness.replicas;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.process.ControllerProcess;
import java.util.List;
import java.util.stream.Stream;

/** A controller's {@code /metrics}, for one GitSync. */
public record MetricsScrape(ControllerProcess controller, App app) {
    public List<String> series() {
        return Replicas.get(controller, "/metrics")
                .lines()
                .filter(line -> line.contains("name=\"" + app.name() + "\""))
                .toList();
    }

    /** The value of the series whose labels hold all these texts, or -1. */
    public double value(String metric, String... labels) {
        return series().stream()
                .filter(line ->
                        line.startsWith(metric + "{") && Stream.of(labels).allMatch(line::contains))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .findFirst()
                .orElse(-1);
    }

    public void await(String metric, double expected, String... labels) {
        eventually(() -> assertThat(value(metric, labels)).as(metric).isEqualTo(expected));
    }
}
