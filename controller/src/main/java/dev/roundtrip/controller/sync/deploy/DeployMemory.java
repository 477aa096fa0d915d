package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out the heap that a GitSync's deploy will take, so that one without room is refused before its first write. */
final class DeployMemory {
    /** An object is held as rendered, declared, last seen and live, and as files of the state branch. */
    private static final int COPIES = 4;

    /** Its keys, indexes and what the server adds, in bytes. */
    private static final int OVERHEAD = 3000;

    /** Of one object, while it is being written. */
    private static final int TREES = 3;

    private final App app;
    private final MemoryBudget.Reservation reservation = new MemoryBudget.Reservation();
    private long admittedBytes;
    private RenderResult admitted = new RenderResult(List.of(), List.of());

    DeployMemory(App app) {
        this.app = app;
    }

    /** Reserves memory for the commit. Call {@link #settle} when the attempt ends. */
    void claim(RenderResult rendering, String commit) throws RenderException {
        List<RenderedObject> objects = rendering.objects();
        long lasting =
                objects.stream().mapToLong(object -> lasting(object.manifest())).sum();
        long passing = changed(admitted.objects(), objects)
                .map(Manifest::treeSize)
                .sorted(Comparator.reverseOrder())
                .limit(App.WRITES_AT_ONCE)
                .reduce(0L, Long::sum);
        long held = app.mailbox.ask(this::held);
        reservation.resize(Math.max(held, admittedBytes));
        reservation.require(
                "Commit %s with its %d objects".formatted(Revision.shortId(commit), objects.size()),
                Math.max(held, lasting) + TREES * passing);
        admitted = rendering;
        admittedBytes = lasting;
    }

    /** Releases what was needed only while objects were being written. */
    void settle() {
        reservation.resize(admittedBytes);
    }

    void close() {
        reservation.close();
    }

    private long held() {
        long held = 0;
        for (ManagedObject object : app.inventory.all()) {
            Manifest declared = object.declared();
            held += declared == null ? 0 : lasting(declared);
        }
        return held;
    }

    /** The renderer hands back the same instance for an unchanged file, and mostly in the same position. */
    @SuppressWarnings("ReferenceEquality")
    private static Stream<Manifest> changed(List<RenderedObject> before, List<RenderedObject> now) {
        IntPredicate moved = i -> i >= before.size() || i >= now.size() || before.get(i) != now.get(i);
        Set<Manifest> known = Collections.newSetFromMap(new IdentityHashMap<>());
        IntStream.range(0, before.size())
                .filter(moved)
                .forEach(i -> known.add(before.get(i).manifest()));
        return IntStream.range(0, now.size())
                .filter(moved)
                .mapToObj(i -> now.get(i).manifest())
                .filter(manifest -> !known.contains(manifest));
    }

    private static long lasting(Manifest object) {
        return (long) COPIES * object.size() + OVERHEAD;
    }
}
