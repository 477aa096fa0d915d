package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Knows which workloads an HPA or a ScaledObject targets, whether Git declares the autoscaler or not. */
public final class AutoscalerIndex {
    /** An autoscaler's manifest and its live object are tracked separately. Either one is enough. */
    private record Origin(ObjectKey key, boolean live) {}

    private final SyncContext context;
    private final Map<Origin, ObjectKey> targets = new HashMap<>();
    private final Map<ObjectKey, Map<Origin, Autoscaler>> byTarget = new HashMap<>();

    public AutoscalerIndex(SyncContext context) {
        this.context = context;
    }

    public @Nullable Autoscaler of(ObjectKey workload) {
        return byTarget.getOrDefault(workload, Map.of()).values().stream()
                .reduce(Autoscaler::and)
                .orElse(null);
    }

    /**
     * @param live whether this is the live object, and not Git's manifest
     * @param manifest null if there is none any more
     */
    public void set(ObjectKey key, boolean live, @Nullable Manifest manifest) {
        Origin origin = new Origin(key, live);
        ObjectKey before = targets.remove(origin);
        if (before != null) {
            byTarget.computeIfPresent(before, (_, origins) -> {
                origins.remove(origin);
                return origins.isEmpty() ? null : origins;
            });
        }
        if (manifest != null) {
            JsonNode tree = manifest.tree();
            ObjectKey target = Autoscaler.targetOf(tree);
            targets.put(origin, target);
            byTarget.computeIfAbsent(target, _ -> new HashMap<>()).put(origin, Autoscaler.of(tree));
        }
        if (!Objects.equals(before, targets.get(origin))) {
            Stream.of(before, targets.get(origin))
                    .filter(Objects::nonNull)
                    .forEach(workload -> context.publishLater(new SyncEvent.AutoscalerChanged(workload)));
        }
    }
}
