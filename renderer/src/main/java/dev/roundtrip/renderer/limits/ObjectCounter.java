package dev.roundtrip.renderer.limits;

import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.List;

/** Counts objects as they are made, so that a render stops at the first one past a limit. */
public final class ObjectCounter {

    private int objects;
    private long bytes;

    public RenderedObject add(RenderedObject object) throws RenderException {

        bytes += object.manifest().size();
        if (++objects > RenderLimits.OBJECTS) {
            throw new RenderException("%s: this is object %s, and one GitSync may have %s. %s"
                    .formatted(
                            object.origin(),
                            RenderLimits.count(objects),
                            RenderLimits.count(RenderLimits.OBJECTS),
                            RenderLimits.SPLIT));
        }
        if (bytes > RenderLimits.ALL_OBJECTS) {
            throw new RenderException("%s: the objects up to here have %s, and those of one GitSync may have %s. %s"
                    .formatted(
                            object.origin(),
                            RenderLimits.size(bytes),
                            RenderLimits.size(RenderLimits.ALL_OBJECTS),
                            RenderLimits.SPLIT));
        }

        return object;
    }

    public void addAll(List<RenderedObject> more) throws RenderException {
        for (RenderedObject object : more) {
            add(object);
        }
    }
}
