package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.controller.api.status.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A GitSync as readers are shown it. A controller that has stopped leaves its last {@code Ready} behind, which proves nothing. */
public record CurrentStatus(GitSync sync, Liveness serving) {
    public static final String NO_CONTROLLER = "NoController";

    /** The stored condition if a live controller stands behind it, and otherwise one that says why none does. */
    public Condition ready() {
        Optional<Condition> stored = sync.status().condition(ConditionType.READY);
        if (serving.isAbsent()) {
            return unknown(NO_CONTROLLER, "No controller is serving it: " + serving.cause());
        }
        if (serving.state() == Liveness.State.PENDING || stored.isEmpty()) {
            return unknown(Reason.PROGRESSING.toString(), "The controller has not got to it yet");
        }
        boolean behind = sync.status().observedGeneration() < sync.generation();
        return behind && stored.get().status() == Condition.Status.TRUE
                ? unknown(Reason.PROGRESSING.toString(), "The controller has not caught up with the newest spec")
                : stored.get();
    }

    /** The conditions, with {@link #ready} in place of the stored one. */
    public List<Condition> conditions() {
        return Stream.concat(
                        Stream.of(ready()),
                        sync.status().conditions().stream().filter(each -> !each.is(ConditionType.READY)))
                .toList();
    }

    /** Why the status may be out of date although that is not certain, if it may. */
    public Optional<String> doubt() {
        return serving.state() == Liveness.State.UNKNOWN
                ? Optional.of("cannot tell whether a controller is running: " + serving.cause())
                : Optional.empty();
    }

    /** The holds that have not run out, which a stopped controller would go on listing. */
    public List<HoldStatus> holds() {
        Instant now = Instant.now();
        return sync.status().holds().stream().filter(hold -> hold.isActive(now)).toList();
    }

    private Condition unknown(String reason, String message) {
        String since = sync.status()
                .condition(ConditionType.READY)
                .map(Condition::lastTransitionTime)
                .orElse("");
        return new Condition(
                ConditionType.READY.toString(), Condition.Status.UNKNOWN, reason, message, sync.generation(), since);
    }
}
