package dev.roundtrip.controller.render;

import dev.roundtrip.controller.concurrent.FairQueue;
import dev.roundtrip.controller.concurrent.Slots;
import dev.roundtrip.renderer.model.RenderTools;
import java.time.Duration;

/** Limits how many renders run at once in the controller, and gives each GitSync a fair share of them. */
public final class RenderPool {
    private static final int RENDERS = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());
    /** A render that takes this long may be waiting for a chart repository or a remote base, and no longer counts. */
    private static final Duration STALLED = Duration.ofSeconds(10);

    private final RenderTools tools;
    private final Slots slots = new Slots(new FairQueue.Limits(RENDERS, 8 * RENDERS, STALLED));

    public RenderPool(RenderTools tools) {
        this.tools = tools;
    }

    public RenderTools tools() {
        return tools;
    }

    /** Waits for this GitSync's turn. Every render must hold a slot. */
    public Slots.Slot take(String sync) {
        return slots.take(sync);
    }
}
