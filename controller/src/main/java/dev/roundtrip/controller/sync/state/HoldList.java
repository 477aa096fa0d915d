package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.controller.plan.model.KnownHolds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The holds that a GitSync's status lists, by the names that it shows. The status outlives the checkpoint and the
 * objects, so this is where a hold on every object is kept, and which holds have ended.
 */
public final class HoldList {
    private final Map<String, Instant> holds = new TreeMap<>();

    /** Oldest first. Each is needed until its time has passed, since a copy of its annotation may turn up again. */
    private final SequencedSet<HoldStatus> ended = new LinkedHashSet<>();

    public HoldList(List<HoldStatus> holds, List<HoldStatus> ended) {
        holds.forEach(hold -> this.holds.put(hold.object(), hold.end()));
        this.ended.addAll(ended);
    }

    public boolean isEmpty() {
        return holds.isEmpty() && ended.isEmpty();
    }

    public Optional<Instant> get(String object) {
        return Optional.ofNullable(holds.get(object));
    }

    public List<String> objects() {
        return List.copyOf(holds.keySet());
    }

    /**
     * @param object {@link HoldStatus#ALL} for the hold on every object
     * @param until empty to end the hold
     */
    public void set(String object, Optional<Instant> until) {
        Instant old = until.isPresent() ? holds.put(object, until.get()) : holds.remove(object);
        if (object.equals(HoldStatus.ALL)) {
            // No object has been released from a new hold.
            until.ifPresent(time -> ended.removeIf(hold -> hold.end().equals(time)));
            return;
        }
        if (old != null) {
            end(object, old);
        }
        until.ifPresent(time -> ended.remove(new HoldStatus(object, time.toString())));
    }

    /** Takes one object out of the hold on every object. */
    public void exempt(String object) {
        get(HoldStatus.ALL).ifPresent(until -> end(object, until));
    }

    public KnownHolds about(String object) {
        return new KnownHolds(
                get(HoldStatus.ALL).filter(until -> !ended.contains(new HoldStatus(object, until.toString()))),
                get(object),
                ended.stream()
                        .filter(hold -> hold.object().equals(object))
                        .map(HoldStatus::end)
                        .collect(Collectors.toSet()));
    }

    /** Forgets what has run out. A hold on every object comes first. */
    public List<HoldStatus> inForce(Instant now) {
        holds.values().removeIf(until -> !now.isBefore(until));
        return holds.entrySet().stream()
                .limit(HoldStatus.LISTED)
                .map(hold -> new HoldStatus(hold.getKey(), hold.getValue().toString()))
                .toList();
    }

    /** Forgets what has run out. */
    public List<HoldStatus> ended(Instant now) {
        ended.removeIf(hold -> !hold.isActive(now));
        return new ArrayList<>(ended);
    }

    private void end(String object, Instant until) {
        ended.addLast(new HoldStatus(object, until.toString()));
        if (ended.size() > HoldStatus.LISTED) {
            ended.removeFirst();
        }
    }
}
