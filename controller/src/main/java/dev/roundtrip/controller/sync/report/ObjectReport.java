package dev.roundtrip.controller.sync.report;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.api.status.ContestedNotice;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.KeptFieldStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.preview.FieldRecords;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.drift.HoldManager;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.state.RevertBackoff;
import dev.roundtrip.controller.sync.write.Pruner;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.model.FieldRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Puts the state of a GitSync's objects into words. Values are redacted here. */
public final class ObjectReport {
    private final App app;
    private final List<String> contests = new ArrayList<>();
    private final List<String> rivalries = new ArrayList<>();

    // Redacting is costly, and there may be thousands of these, so only the first few are put into words.
    private final List<Supplier<String>> conflicts = new ArrayList<>();
    private final List<Supplier<String>> drift = new ArrayList<>();

    private final List<ManagedObject> missing;
    private final List<ManagedObject> unpruned;
    final List<KeptFieldStatus> listed = new ArrayList<>();
    final List<String> notices = new ArrayList<>();
    int kept;
    public int held;

    ObjectReport(App app) {
        this.app = app;
        notices.addAll(app.tracker.fights.notices());
        app.inventory.noteworthy.values().forEach(this::add);
        notices.addAll(0, contests.stream().map(ContestedNotice::notice).toList());
        notices.addAll(app.children.notices());
        app.holds.onAll().ifPresent(until -> {
            held = app.inventory.count();
            notices.addFirst("Every object is on hold until " + until);
        });
        missing = app.inventory.unhealthy.values().stream()
                .filter(ManagedObject::isMissing)
                .toList();
        unpruned = app.isObserving() ? Pruner.due(app) : List.of();
    }

    public int conflictCount() {
        return conflicts.size();
    }

    public int driftCount() {
        return drift.size() + missing.size() + unpruned.size();
    }

    public static Health.State health(Inventory inventory) {
        return inventory.unhealthy.values().stream()
                .map(object -> object.health == null ? Health.State.PROGRESSING : object.health.state())
                .max(Comparator.naturalOrder())
                .orElse(Health.State.HEALTHY);
    }

    public static String rivalry(GitSync sync, ObjectKey key, String rival) {
        return key + " is also deployed by " + rival + ", so Roundtrip leaves it alone: stop that, then run "
                + CommandHint.about(sync, "reclaim", key);
    }

    /** What keeps an applied commit from being the whole truth, if anything does. */
    Optional<Outcome> trouble() {
        Stream<Optional<Outcome>> candidates = app.isObserving()
                ? Stream.of(drifted())
                : Stream.of(
                        failure(Reason.OWNED_BY_OTHER, rivalries, ""),
                        failure(Reason.CONTESTED, contests, ""),
                        failure(
                                Reason.FIELD_CONFLICT,
                                conflicts.stream().map(Supplier::get),
                                conflicts.size(),
                                ". The live value stays. Put it in Git, add a rule to spec.fields, or let Git win once with "
                                        + CommandHint.of(app.sync(), "reclaim")));
        return Stream.concat(Stream.of(failure(Reason.APPLY_FAILED, app.lookout.failures(), "")), candidates)
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** @param overdue whether the time allowed for becoming healthy has passed */
    Outcome health(boolean overdue) {
        Health.State worst = health(app.inventory);
        if (worst == Health.State.HEALTHY) {
            return Outcome.succeeded("All objects are healthy");
        }
        List<ManagedObject> causes = app.inventory.unhealthy.values().stream()
                .filter(object ->
                        worst == Health.State.PROGRESSING || (object.health != null && object.health.state() == worst))
                .toList();
        String message = Messages.first(causes.stream().map(ObjectReport::ailment), causes.size(), "; ");
        if (worst == Health.State.PROGRESSING && overdue) {
            return Outcome.failed(
                    Reason.DEGRADED,
                    "Not healthy after " + Durations.print(app.sync().spec().timeout()) + ": " + message);
        }
        return Outcome.failed(worst == Health.State.DEGRADED ? Reason.DEGRADED : Reason.PROGRESSING, message);
    }

    private static String ailment(ManagedObject object) {
        return object.key + ": " + (object.health == null ? "does not exist yet" : object.health.message());
    }

    private Optional<Outcome> drifted() {
        Stream<String> objects = Stream.concat(
                missing.stream().map(object -> object.key + " does not exist"),
                unpruned.stream().map(object -> object.key + " is no longer in Git"));
        Stream<String> causes = Stream.concat(drift.stream().map(Supplier::get), objects);
        return driftCount() == 0
                ? Optional.empty()
                : Optional.of(Outcome.failed(Reason.DRIFTED, Messages.first(causes, driftCount(), "; ")));
    }

    private static Optional<Outcome> failure(Reason reason, Collection<String> causes, String advice) {
        return failure(reason, causes.stream().map(Object::toString).sorted(), causes.size(), advice);
    }

    private static Optional<Outcome> failure(Reason reason, Stream<String> causes, int count, String advice) {
        return count == 0
                ? Optional.empty()
                : Optional.of(Outcome.failed(reason, Messages.first(causes, count, "; ") + advice));
    }

    private void add(ManagedObject object) {
        ObjectState state = object.reported();
        if (state == null) {
            return;
        }
        Function<FieldRecord, KeptFieldStatus> show = FieldRecords.showing(app.redactor(), state);
        for (FieldRecord field : app.journal.fieldsOf(object)) {
            add(object, field, () -> show.apply(field));
        }
        held += HoldManager.until(object).filter(Instant.now()::isBefore).isPresent() ? 1 : 0;
        if (object.standing.isInGit()) {
            state.otherDeployer().ifPresent(rival -> rivalries.add(rivalry(app.sync(), object.key, rival)));
        }
        if (object.contest != null && app.enforces(object)) {
            contest(object, object.contest);
        }
        if (state.kept().stream().anyMatch(each -> each.path().lastField().equals(MetadataKeys.HOLD_UNTIL))) {
            notices.add(HoldManager.until(object)
                    .map(until -> object.key + " is on hold until " + until)
                    .orElse(object.key + " is not on hold: " + MetadataKeys.HOLD_UNTIL
                            + " must be a time such as 2030-01-02T15:04:05Z"));
        }
    }

    private void add(ManagedObject object, FieldRecord field, Supplier<KeptFieldStatus> shown) {
        boolean conflict = field.outcome().equals(FieldRecord.CONFLICT);
        boolean isDrift = field.outcome().equals(FieldRecord.DRIFT);
        if (field.outcome().equals(FieldRecord.UNDONE)) {
            return;
        }
        kept += isDrift ? 0 : 1;
        if (!isDrift && listed.size() < GitSyncStatus.LISTED) {
            listed.add(shown.get());
        }
        if (conflict && object.standing.isInGit()) {
            conflicts.add(() -> describe(shown.get()));
        } else if (isDrift) {
            drift.add(() -> describe(shown.get()));
            if (drift.size() <= GitSyncStatus.LISTED) {
                notices.add(describe(shown.get()));
            }
        }
    }

    private static String describe(KeptFieldStatus field) {
        return "%s: %s is %s, set by %s, but Git says %s"
                .formatted(
                        field.object(),
                        field.path(),
                        orAbsent(field.live()),
                        field.manager(),
                        orAbsent(field.declared()));
    }

    private void contest(ManagedObject object, RevertBackoff contest) {
        if (!contest.refusal.isEmpty() && object.state != null) {
            List<String> paths = object.state.drift().stream()
                    .map(Drift::path)
                    .map(object.paths(app.redactor()))
                    .toList();
            contests.add(object.key
                    + (object.live == null || paths.isEmpty()
                            ? " cannot be restored: "
                            : ": " + Messages.some(paths, ", ") + " cannot be undone: ")
                    + contest.refusal);
        } else if (!contest.contested().isEmpty()) {
            Function<FieldPath, String> words = object.paths(app.redactor());
            List<String> paths = contest.contested().stream()
                    .map(path -> path.length() == 0 ? "the object itself" : words.apply(path))
                    .toList();
            contests.add(
                    "%s: %s keeps changing %s, so undoing has slowed down. Stop that, or add a Keep rule to spec.fields"
                            .formatted(object.key, contest.rival(), Messages.some(paths, ", ")));
        }
    }

    private static String orAbsent(String value) {
        return value.isEmpty() ? "absent" : value;
    }
}
