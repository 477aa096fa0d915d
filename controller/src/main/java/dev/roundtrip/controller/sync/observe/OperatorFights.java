package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult;
import dev.roundtrip.controller.plan.model.WriteHistory;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports operators that fight over a field, and keeps their writes from flooding the state branch, the checkpoint and
 * the status. Each write is still judged at once. Only telling of it waits: until the fight ends, half a minute has
 * passed, or anything else happens to the object.
 */
public final class OperatorFights {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final int LISTED = 5;

    private static final Set<AttributedChange.Source> FIGHTERS =
            Set.of(AttributedChange.Source.OPERATOR, AttributedChange.Source.DEPLOYER);

    /** A list's order and its value change separately. */
    private record Place(FieldPath path, boolean reorder) {}

    private static final class Writes {
        final WriteHistory history = new WriteHistory();

        /** For each field, the change from its last recorded value to its latest, by its latest writer. */
        final Map<Place, AttributedChange> waiting = new LinkedHashMap<>();

        WriteHistory.@Nullable Fight fight;

        /** Who fights over what, redacted. */
        String words = "";

        /** The managers that an Event has named. */
        final Set<String> announced = new HashSet<>();
    }

    private final App app;
    private final Mailbox.Timer timer;
    private final Map<ManagedObject, Writes> recent = new HashMap<>();
    private final NavigableMap<ObjectKey, ManagedObject> fought = new TreeMap<>();
    private Instant nextRecord = Instant.MAX;
    private Instant nextSweep = Instant.MIN;

    OperatorFights(App app) {
        this.app = app;
        this.timer = app.mailbox.timer(this::tick);
    }

    /**
     * To be asked before a write that is not Roundtrip's becomes the object's state.
     *
     * @return whether the write belongs to a fight, and is left for {@link #record}
     */
    boolean defers(ManagedObject object, ObjectState before, ObserveResult.Resolved write) {
        List<AttributedChange> chosen = write.findings().stream()
                .filter(finding -> finding.source() != AttributedChange.Source.SERVER)
                .toList();
        // What Roundtrip undoes is a contest, and each round of that is recorded.
        if (chosen.isEmpty()
                || !chosen.stream().map(AttributedChange::source).allMatch(FIGHTERS::contains)
                || !write.state().drift().equals(before.drift())) {
            return false;
        }
        Instant now = Instant.now();
        Writes writes = recent.computeIfAbsent(object, _ -> new Writes());
        writes.history.add(
                chosen.stream()
                        .filter(finding -> !wakesOrIdles(object, finding.change()))
                        .toList(),
                now);
        WriteHistory.Fight fight = writes.fight;
        if (fight == null
                || !chosen.stream().map(AttributedChange::author).allMatch(fight.managers()::contains)
                || chosen.stream()
                        .noneMatch(finding ->
                                writes.history.isContested(finding.change().path()))) {
            record(object);
            describe(object, writes);
            timer.setIfIdle(TICK);
            return false;
        }
        object.recorded = object.recorded == null ? before : object.recorded;
        nextRecord = Collections.min(List.of(nextRecord, now.plus(LONGEST_WAIT)));
        write.findings()
                .forEach(finding -> writes.waiting.merge(
                        new Place(finding.change().path(), finding.change().reorder()), finding, OperatorFights::join));
        return true;
    }

    /** KEDA scales from and to zero and leaves the rest to its HPA, so these two take turns by design. */
    private boolean wakesOrIdles(ManagedObject object, JsonChange change) {
        Autoscaler autoscaler = app.autoscalers.of(object.key);
        return autoscaler != null
                && autoscaler.scalesToZero()
                && change.path().equals(FieldPath.of("spec", "replicas"))
                && (change.before().asInt(0) == 0 || change.after().asInt(0) == 0);
    }

    /** Tells of the object's writes that have waited. It must precede any other change to its state. */
    void record(ManagedObject object) {
        ObjectState before = object.recorded;
        Writes writes = recent.get(object);
        if (before == null || writes == null) {
            return;
        }
        List<AttributedChange> findings = List.copyOf(writes.waiting.values());
        writes.waiting.clear();
        object.recorded = null;
        if (object.state != null && app.inventory.holds(object)) {
            app.inventory.changed(object);
            app.journal.changed(object, before, findings, null);
        }
    }

    /** The fight over an object in one line, or the empty string. */
    public String over(ObjectKey key) {
        Writes writes = recent.get(fought.get(key));
        return writes == null ? "" : writes.words;
    }

    public List<String> notices() {
        Stream<String> others = fought.size() > LISTED
                ? Stream.of("Operators also fight over " + Messages.count(fought.size() - LISTED, "other object"))
                : Stream.empty();
        return Stream.concat(fought.keySet().stream().limit(LISTED).map(key -> advise(over(key))), others)
                .toList();
    }

    private static String advise(String fights) {
        return fights + ". Roundtrip keeps the latest value, and records it every 30s. Let only one operator set it";
    }

    private static AttributedChange join(AttributedChange earlier, AttributedChange later) {
        JsonChange change = later.change();
        return new AttributedChange(
                new JsonChange(change.path(), earlier.change().before(), change.after(), change.reorder()),
                later.author(),
                later.source());
    }

    private void tick() {
        Instant now = Instant.now();
        boolean due = !now.isBefore(nextRecord);
        nextRecord = due ? Instant.MAX : nextRecord;
        List<String> begun = new ArrayList<>();
        List<ObjectKey> ended = new ArrayList<>();
        for (ManagedObject object : List.copyOf(fought.values())) {
            Writes writes = Objects.requireNonNull(recent.get(object));
            writes.history.expire(app.inventory.holds(object) ? now : Instant.MAX);
            if (due || writes.history.fight().isEmpty()) {
                record(object);
            }
            describe(object, writes);
            if (writes.fight == null) {
                writes.announced.clear();
                ended.add(object.key);
            } else if (writes.announced.addAll(writes.fight.managers())) {
                begun.add(writes.words);
            }
        }
        if (!begun.isEmpty()) {
            app.warn("OperatorsFight", advise(Messages.some(begun, "; ")));
        }
        if (!ended.isEmpty()) {
            app.announce("FightEnded", "Operators no longer fight over " + Messages.some(ended, ", "));
        }
        sweep(now);
        if (!recent.isEmpty()) {
            timer.set(TICK);
        }
    }

    private void sweep(Instant now) {
        if (!now.isBefore(nextSweep)) {
            nextSweep = now.plus(LONGEST_WAIT);
            recent.values().forEach(writes -> writes.history.expire(now));
            recent.entrySet()
                    .removeIf(each ->
                            each.getValue().history.isEmpty() && !each.getKey().equals(fought.get(each.getKey().key)));
        }
    }

    private void describe(ManagedObject object, Writes writes) {
        WriteHistory.Fight fight = writes.history.fight().orElse(null);
        if (Objects.equals(fight, writes.fight)) {
            return;
        }
        writes.fight = fight;
        app.status.touch();
        if (fight == null) {
            fought.remove(object.key, object);
            return;
        }
        fought.put(object.key, object);
        List<String> managers = fight.managers();
        writes.words = "%s: %s %s"
                .formatted(
                        app.redactor().key(object.key),
                        managers.size() == 1
                                ? managers.getFirst() + " keeps going back and forth on"
                                : String.join(", ", managers.subList(0, managers.size() - 1)) + " and "
                                        + managers.getLast() + " fight over",
                        Messages.first(
                                fight.fields().stream().map(object.paths(app.redactor())),
                                fight.fields().size(),
                                ", "));
    }
}
