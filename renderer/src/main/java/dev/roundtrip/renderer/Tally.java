package dev.roundtrip.renderer;

import java.util.List;

/** Counts objects as they are made, so that a render stops at the first one past a limit. */
final class Tally {
    private static final int STEP = 1 << 20;

    private int objects;
    private long bytes;

    Rendered add(Rendered object) throws RenderException {
        long before = bytes;
        bytes += object.manifest().size();
        if (++objects > Limits.OBJECTS) {
            throw new RenderException("%s: this is object %s, and one GitSync may have %s. %s"
                    .formatted(object.origin(), Limits.count(objects), Limits.count(Limits.OBJECTS), Limits.SPLIT));
        }
        if (bytes > Limits.ALL_OBJECTS) {
            throw new RenderException("%s: the objects up to here have %s, and those of one GitSync may have %s. %s"
                    .formatted(object.origin(), Limits.size(bytes), Limits.size(Limits.ALL_OBJECTS), Limits.SPLIT));
        }
        if (bytes / STEP > before / STEP) {
            Heap.require(object.origin() + ": rendering", 2L * STEP);
        }
        return object;
    }

    void addAll(List<Rendered> more) throws RenderException {
        for (Rendered object : more) {
            add(object);
        }
    }
}
