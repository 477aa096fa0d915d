package dev.roundtrip.controller.sync;

import dev.roundtrip.renderer.Heap;
import dev.roundtrip.renderer.RenderException;
import dev.roundtrip.renderer.Rendered;
import dev.roundtrip.renderer.Rendering;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Works out the heap that a GitSync's deploy will take, so that one without room is refused before its first write. */
final class Footprint {
    /** An object is held as rendered, declared, last seen and live, and as files of the state branch. */
    private static final int COPIES = 4;

    /** Its keys, indexes and what the server adds, in bytes. */
    private static final int OVERHEAD = 3000;

    /** Of one object, while it is being written. */
    private static final int TREES = 3;

    private final App app;
    private Rendering admitted = new Rendering(List.of(), List.of());

    Footprint(App app) {
        this.app = app;
    }

    /** To be closed when the attempt ends. What the GitSync already holds is not claimed again. */
    Heap.Claim claim(Rendering rendering, String commit) throws RenderException {
        Set<Manifest> known = Collections.newSetFromMap(new IdentityHashMap<>());
        admitted.objects().forEach(object -> known.add(object.manifest()));
        List<Manifest> objects =
                rendering.objects().stream().map(Rendered::manifest).toList();
        long held = app.mailbox.ask(() -> app.inventory.all().stream()
                .map(Tracked::declared)
                .filter(Objects::nonNull)
                .mapToLong(Footprint::lasting)
                .sum());
        long growth = Math.max(0, objects.stream().mapToLong(Footprint::lasting).sum() - held);
        long passing = objects.stream()
                .filter(object -> !known.contains(object))
                .map(Manifest::treeSize)
                .sorted(Comparator.reverseOrder())
                .limit(App.WRITES_AT_ONCE)
                .reduce(0L, Long::sum);
        Heap.Claim claim = Heap.claim(
                "Commit %s with its %d objects".formatted(Faults.shortHash(commit), objects.size()),
                growth + TREES * passing);
        admitted = rendering;
        return claim;
    }

    private static long lasting(Manifest object) {
        return (long) COPIES * object.size() + OVERHEAD;
    }
}
