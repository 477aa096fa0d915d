package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.plan.Hold;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Announces break-glass holds, warns before one runs out, and wakes the object when it does. */
final class Holds {
    private static final Duration WARNING = Duration.ofMinutes(10);

    private record Watch(Instant until, Mailbox.Timer warning, Mailbox.Timer end) {}

    private final App app;
    private final Map<ObjectKey, Watch> watches = new HashMap<>();

    Holds(App app) {
        this.app = app;
    }

    /** When the object's hold ends, if it has one. Without a kept field or drift there is nothing to hold. */
    static Optional<Instant> until(Tracked object) {
        ObjectState state = object.state;
        return state == null || (state.matchesGit() && !object.isMissing())
                ? Optional.empty()
                : Hold.until(state.seen().tree());
    }

    void consider(Tracked object) {
        Instant now = Instant.now();
        Instant until = until(object).filter(now::isBefore).orElse(null);
        Watch old = watches.get(object.key);
        if (old != null && old.until().equals(until)) {
            return;
        }
        if (old != null) {
            watches.remove(object.key);
            old.warning().cancel();
            app.announce("HoldEnded", object.key + ": the hold has ended");
        }
        if (until != null) {
            Watch watch = new Watch(
                    until,
                    app.mailbox.timer(
                            () -> app.warn(
                                    "HoldExpiring",
                                    object.key + ": the hold ends at " + until
                                            + ", and changes by hand are then undone. Commit them, or run roundtrip hold again")),
                    app.mailbox.timer(() -> app.tracker.review(object)));
            Duration left = Duration.between(now, until);
            watch.warning().set(left.minus(Collections.min(List.of(WARNING, left.dividedBy(2)))));
            watch.end().set(left.plusMillis(50));
            watches.put(object.key, watch);
            app.meters.holds.increment();
            app.announce("Held", object.key + ": nothing is undone until " + until);
        }
    }
}
