package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.cluster.target.RequestQueues;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.sync.state.Inventory;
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
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reserves the heap that a GitSync's objects take, so that a deploy with no room is refused before its first write. */
public final class DeployMemory {
    /** An object is held as rendered, as declared, as last seen and live, and as files of the state branch. */
    private static final int COPIES = 4;
    /** Bytes for its keys, its index entries and what the server adds. */
    private static final int OVERHEAD = 3000;
    /** How many parsed copies of an object exist while it is being written. */
    private static final int TREES = 3;

    private final Mailbox mailbox;
    private final Inventory inventory;
    private final MemoryBudget.Reservation reservation = new MemoryBudget.Reservation();
    private RenderResult admitted = new RenderResult(List.of(), List.of());
    private long admittedBytes;

    public DeployMemory(Mailbox mailbox, Inventory inventory) {
        this.mailbox = mailbox;
        this.inventory = inventory;
    }

    /** Must be called when the loop ends. */
    public void close() {
        reservation.close();
    }

    void reserve(RenderResult render, String commit) throws RenderException {
        List<RenderedObject> objects = render.objects();
        long lasting =
                objects.stream().mapToLong(object -> sizeOf(object.manifest())).sum();
        long whileWriting = changed(admitted.objects(), objects)
                .map(Manifest::treeSize)
                .sorted(Comparator.reverseOrder())
                .limit(RequestQueues.WRITES_AT_ONCE)
                .reduce(0L, Long::sum);
        long held = mailbox.ask(() -> inventory.all().stream()
                .map(ManagedObject::declared)
                .filter(Objects::nonNull)
                .mapToLong(DeployMemory::sizeOf)
                .sum());
        reservation.resize(Math.max(held, admittedBytes));
        reservation.require(
                "Commit %s with its %d objects".formatted(Revision.shortId(commit), objects.size()),
                Math.max(held, lasting) + TREES * whileWriting);
        admitted = render;
        admittedBytes = lasting;
    }

    /** Releases what was needed only while objects were being written. */
    void attemptEnded() {
        reservation.resize(admittedBytes);
    }

    /** The renderer returns the same instance for an unchanged file, and usually at the same position. */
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

    private static long sizeOf(Manifest object) {
        return (long) COPIES * object.size() + OVERHEAD;
    }
}
