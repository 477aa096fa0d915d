package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the objects whose name ends in a content hash, and that a render has replaced under a new hash. */
final class HashSuffixes {
    /** Kustomize's ten characters, or the hexadecimal digest that charts use. */
    private static final Pattern HASH = Pattern.compile("[2456789bcdfghkmt]{10}|[0-9a-f]{6,64}");

    private HashSuffixes() {}

    /** Each added object replaces at most one dropped object, because numbers and dates look like hashes too. */
    static List<ObjectKey> superseded(Collection<ObjectKey> dropped, Collection<ObjectKey> added) {
        Map<ObjectKey, Integer> successors = new HashMap<>();
        added.forEach(key -> stemOf(key).ifPresent(stem -> successors.merge(stem, 1, Integer::sum)));
        List<ObjectKey> superseded = new ArrayList<>();
        for (ObjectKey key : dropped) {
            if (stemOf(key)
                    .filter(stem -> successors.merge(stem, -1, Integer::sum) >= 0)
                    .isPresent()) {
                superseded.add(key);
            }
        }
        return superseded;
    }

    private static Optional<ObjectKey> stemOf(ObjectKey key) {
        int dash = key.name().lastIndexOf('-');
        boolean generated = key.isSecret() || key.is("", "ConfigMap") || key.is("batch", "Job");
        if (!generated
                || dash <= 0
                || !HASH.matcher(key.name().substring(dash + 1)).matches()) {
            return Optional.empty();
        }
        return Optional.of(new ObjectKey(
                key.group(), key.kind(), key.namespace(), key.name().substring(0, dash)));
    }
}
