package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.controller.plan.model.KnownHolds;
import dev.roundtrip.controller.plan.model.ObjectHold;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The holds that a GitSync's status lists, under the redacted names that it shows. The status outlives both the
 * checkpoint and the objects, so it is the only place for the hold on all objects, and for the holds that have ended.
 */
public final class HoldList {
    private final SyncContext context;
    private final Map<String, Instant> holds = new TreeMap<>();
    /** Oldest first. Each is kept until its time has passed, because a copy of its annotation may turn up again. */
    private final SequencedSet<HoldStatus> ended = new LinkedHashSet<>();

    public HoldList(SyncContext context) {
        this.context = context;
        context.sync().status().holds().forEach(hold -> holds.put(hold.object(), hold.end()));
        ended.addAll(context.sync().status().endedHolds());
    }

    public String nameOf(ObjectKey key) {
        return context.redactor().key(key).toString();
    }

    public boolean isEmpty() {
        return holds.isEmpty() && ended.isEmpty();
    }

    public Optional<Instant> get(String name) {
        return Optional.ofNullable(holds.get(name));
    }

    public List<String> names() {
        return List.copyOf(holds.keySet());
    }

    /** The end of the hold on all objects, if there is one. */
    public Optional<Instant> onAll() {
        return get(HoldStatus.ALL).filter(context.now()::isBefore);
    }

    public boolean isHeld(@Nullable ObjectState state) {
        return state != null && state.isHeld(about(state.key()), context.now());
    }

    /** The end of the hold in an object's annotation. An object that matches Git has nothing to hold. */
    public static Optional<Instant> annotatedUntil(@Nullable ObjectState state, boolean missing) {
        return state == null || (state.matchesGit() && !missing) ? Optional.empty() : ObjectHold.until(state);
    }

    /**
     * @param name {@link HoldStatus#ALL} for the hold on all objects
     * @param until empty to end the hold
     */
    public void set(String name, Optional<Instant> until) {
        Instant old = until.isPresent() ? holds.put(name, until.get()) : holds.remove(name);
        if (name.equals(HoldStatus.ALL)) {
            // A new hold on all objects has no exemptions.
            until.ifPresent(time -> ended.removeIf(hold -> hold.end().equals(time)));
            return;
        }
        if (old != null) {
            end(name, old);
        }
        until.ifPresent(time -> ended.remove(new HoldStatus(name, time.toString())));
    }

    /** Takes one object out of the hold on all objects. */
    public void exempt(String name) {
        get(HoldStatus.ALL).ifPresent(until -> end(name, until));
    }

    KnownHolds about(ObjectKey key) {
        if (isEmpty()) {
            return KnownHolds.NONE;
        }
        String name = nameOf(key);
        return new KnownHolds(
                get(HoldStatus.ALL).filter(until -> !ended.contains(new HoldStatus(name, until.toString()))),
                get(name),
                ended.stream()
                        .filter(hold -> hold.object().equals(name))
                        .map(HoldStatus::end)
                        .collect(Collectors.toSet()));
    }

    /** For the status. The hold on all objects comes first. Expired holds are forgotten. */
    List<HoldStatus> inForce() {
        holds.values().removeIf(until -> !context.now().isBefore(until));
        return holds.entrySet().stream()
                .limit(HoldStatus.LISTED)
                .map(hold -> new HoldStatus(hold.getKey(), hold.getValue().toString()))
                .toList();
    }

    /** For the status. Expired holds are forgotten. */
    List<HoldStatus> ended() {
        ended.removeIf(hold -> !hold.isActive(context.now()));
        return new ArrayList<>(ended);
    }

    private void end(String name, Instant until) {
        ended.addLast(new HoldStatus(name, until.toString()));
        if (ended.size() > HoldStatus.LISTED) {
            ended.removeFirst();
        }
    }
}
