package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Eventually.eventuallyGet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.fixtures.Values;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Every state that an object has had since the watch began. Each method first waits until the watch has caught up. */
public final class ObjectHistory {
    private final List<JsonNode> events = new CopyOnWriteArrayList<>();
    private final Resource resource;
    private final Stream<JsonNode> watch;
    private volatile String end = "is open";

    ObjectHistory(Resource resource, Stream<JsonNode> watch) {
        this.resource = resource;
        this.watch = watch;
        Thread.startVirtualThread(() -> {
            try {
                watch.forEach(events::add);
                end = "was ended by the server";
            } catch (UncheckedIOException e) {
                end = "broke: " + e;
            }
        });
    }

    public List<JsonNode> states() {
        return caughtUp().stream()
                .filter(event -> !isDeletion(event))
                .map(event -> event.path("object"))
                .toList();
    }

    /** The values that a field took, in order, with a run of the same value given once. */
    public List<String> values(String fieldPath) {
        var values = new ArrayList<String>();
        for (JsonNode state : states()) {
            String value = Values.at(state, fieldPath);
            if (values.isEmpty() || !values.getLast().equals(value)) {
                values.add(value);
            }
        }
        return values;
    }

    public long deletions() {
        return caughtUp().stream().filter(ObjectHistory::isDeletion).count();
    }

    void close() {
        watch.close();
    }

    private List<JsonNode> caughtUp() {
        return eventuallyGet(() -> {
            String version = Values.at(resource.get(), ".metadata.resourceVersion");
            List<JsonNode> seen = List.copyOf(events);
            String last = seen.isEmpty() || isDeletion(seen.getLast())
                    ? ""
                    : Values.at(seen.getLast(), ".object.metadata.resourceVersion");
            assertThat(last)
                    .as("version of %s on a watch that %s", resource, end)
                    .isEqualTo(version);
            return seen;
        });
    }

    private static boolean isDeletion(JsonNode event) {
        return Values.at(event, ".type").equals("DELETED");
    }
}
