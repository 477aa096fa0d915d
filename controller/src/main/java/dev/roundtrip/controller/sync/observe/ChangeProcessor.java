package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.apply.ObjectWriter;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.health.HealthRules;
import dev.roundtrip.controller.health.VolumeClaims;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.ObserveResult;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.order.JobRuns;
import dev.roundtrip.controller.plan.ownership.LostApplyRecovery;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Listing;
import dev.roundtrip.renderer.manifest.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Judges each sighting of an object in the server's order, and has what it finds remembered and recorded. */
public final class ChangeProcessor {
    /** How long an HPA gets to report a scaling as its own. */
    private static final Duration AUTOSCALER_PATIENCE = Duration.ofSeconds(2);

    private static final int MOST_LOGGED = 20;

    public final OperatorFights fights;

    private final App app;

    public ChangeProcessor(App app) {
        this.app = app;
        this.fights = new OperatorFights(app);
    }

    public void sighted(ManagedObject object, ObjectEvent sighting) {
        if (!object.hasHeardOf(sighting)) {
            if (object.version.isEmpty() && !object.loaded && object.inbox.isEmpty()) {
                app.recorder.age.compare(object, sighting.live());
            }
            object.inbox.add(sighting);
            advance(object);
        }
    }

    /** Works through the waiting sightings, unless a worker has the object or one must first find something out. */
    public void advance(ManagedObject object) {
        app.quarantine.contain(object, () -> judgeWaiting(object));
        app.healer.consider(object);
    }

    private void judgeWaiting(ManagedObject object) {
        while (!object.busy && !object.inbox.isEmpty() && app.inventory.holds(object)) {
            ObjectEvent next = object.inbox.getFirst();
            Manifest live = next.live();
            ObjectState state = object.state;
            if (live == null || state == null || isSpecial(object, state, live)) {
                judgeNext(object, Json.ABSENT);
                continue;
            }
            ObjectNode tree = live.tree();
            switch (ObjectPlanner.observe(state, tree, app.context(object.key))) {
                case ObserveResult.Resolved settled -> take(object, object.inbox.removeFirst(), tree, settled, null);
                case ObserveResult.NeedsDryRun needs -> probe(object, () -> dryRun(object, needs.body()));
                case ObserveResult.NeedsAutoscaler needs ->
                    probe(object, () -> awaitAutoscaler(object, needs.replicas()));
            }
        }
    }

    /** For the worker that has the object: judges all that has come in, as well as can be done without asking. */
    public void catchUp(ManagedObject object) {
        app.quarantine.guard(object, () -> {
            while (!object.inbox.isEmpty()) {
                judgeNext(object, Json.ABSENT);
            }
        });
    }

    /**
     * For the worker that has the object: takes in the answer to its own write, after what came before it.
     *
     * @param deploy what the write is credited to, or null if it undoes something
     */
    public void written(
            ManagedObject object,
            ObjectNode answer,
            @Nullable Revision deploy,
            Function<@Nullable ObjectState, ObserveResult.Resolved> outcome) {
        ObjectEvent own = ObjectEvent.of(answer);
        app.quarantine.guard(object, () -> {
            while (!object.inbox.isEmpty() && !object.inbox.getFirst().isAfter(own.version())) {
                if (object.inbox.getFirst().version().equals(own.version())) {
                    object.inbox.removeFirst();
                } else {
                    judgeNext(object, Json.ABSENT);
                }
            }
            take(object, own, answer, outcome.apply(object.state), deploy);
        });
    }

    /** Something around the object has changed. */
    public void review(ManagedObject object) {
        ObjectState state = object.state;
        if (state != null && object.loaded) {
            app.quarantine.contain(object, () -> revise(object, ObjectPlanner.review(state, app.context(object.key))));
        }
    }

    /** A StorageClass has come or gone, and with it the reason why a claim may be pending. */
    void judgeClaims() {
        for (ManagedObject object : app.inventory.all()) {
            if (VolumeClaims.isClaim(object.key) && object.live != null) {
                ObjectNode live = object.live.tree();
                Health health = healthOf(object, live);
                if (!health.equals(object.health)) {
                    object.health = health;
                    app.inventory.index(object);
                    app.journal.status(object, live.path("status"));
                }
            }
        }
    }

    private Health healthOf(ManagedObject object, JsonNode live) {
        boolean crossplane = object.resource != null && object.resource.crossplane();
        return HealthRules.evaluate(live, crossplane, app.lookout.storageClasses::waitsForPods);
    }

    /** Takes a new view of an object that has not itself changed. */
    public void revise(ManagedObject object, ObjectState state) {
        fights.record(object);
        if (!state.equals(object.state)) {
            if (object.state != null && !state.kept().equals(object.state.kept())) {
                app.recorder.keptChanged(object.key);
            }
            object.state = state;
            app.inventory.changed(object);
            app.journal.revised(object);
        }
        app.healer.consider(object);
    }

    /** Whether the sighting cannot simply be compared with the last. */
    private static boolean isSpecial(ManagedObject object, ObjectState state, Manifest live) {
        return (!object.loaded && object.pending != null)
                || !live.apiVersion().equals(state.seen().apiVersion())
                || !state.uid().equals(Json.text(live.tree(), "metadata", "uid"));
    }

    private void judgeNext(ManagedObject object, JsonNode dryRun) {
        ObjectEvent sighting = object.inbox.removeFirst();
        Manifest live = sighting.live();
        if (live == null) {
            gone(object, sighting);
            return;
        }
        ObjectNode tree = live.tree();
        PlanContext context = app.context(object.key);
        ObjectState state = object.state;
        Manifest declared = object.declared();
        boolean namesake = state != null && !state.uid().equals(Json.text(tree, "metadata", "uid"));
        if (namesake && !object.standing.isInGit()) {
            gone(object, sighting);
        } else if (state != null && state.isRestored()) {
            // The checkpoint may be older than the object, so their differences are nobody's changes.
            object.owned = object.pending != null;
            ObjectState adopted = ObjectPlanner.adopt(state, state.declared(), tree, context);
            take(object, sighting, tree, new ObserveResult.Resolved(adopted, List.of()), null);
        } else if (state == null || (namesake && context.observing())) {
            boolean concernsUs = context.observing() || (!object.loaded && PruneGuard.isOurs(tree, "", app.id));
            ObjectState first = null;
            if (declared != null && concernsUs) {
                first = context.observing()
                        ? ObjectPlanner.adopt(null, declared, tree, context)
                        : ObjectPlanner.adoptAfterCrash(declared, tree, context);
            }
            if (first != null && object.owned && !context.observing()) {
                // Roundtrip created it, and stopped before it could save the UID.
                object.appliedUid = first.uid();
            }
            take(object, sighting, tree, first == null ? null : new ObserveResult.Resolved(first, List.of()), null);
        } else {
            state = namesake ? ObjectPlanner.afterRecreation(state, tree) : state;
            state = live.apiVersion().equals(state.seen().apiVersion())
                    ? state
                    : ObjectPlanner.afterVersionChange(state, tree);
            if (namesake && !object.loaded && PruneGuard.isOurs(tree, "", app.id)) {
                // Roundtrip created it again, and stopped before it could save the new UID.
                object.appliedUid = state.uid();
            }
            if (object.pending == null || context.observing()) {
                take(object, sighting, tree, ObjectPlanner.resolve(state, tree, dryRun, context), null);
            } else {
                LostApplyRecovery.Result result = LostApplyRecovery.of(state, object.pending, tree, dryRun, context);
                take(object, sighting, tree, result.settled(), result.landed() ? app.deployer.current() : null);
            }
        }
    }

    private void take(
            ManagedObject object,
            ObjectEvent sighting,
            ObjectNode live,
            ObserveResult.@Nullable Resolved settled,
            @Nullable Revision deploy) {
        ObjectState before = object.state;
        boolean appeared = object.isMissing() || before == null;
        object.loaded = true;
        object.version = sighting.version();
        object.live = sighting.live();
        object.marked = Json.text(live, "metadata", "annotations", MetadataKeys.SYNC);
        object.health = healthOf(object, live);
        if (settled == null || (!appeared && settled.state().equals(before))) {
            app.inventory.index(object);
        } else if (before != null && !appeared && deploy == null && fights.defers(object, before, settled)) {
            object.state = settled.state();
            app.recorder.keptChanged(object.key);
            app.inventory.index(object);
        } else {
            fights.record(object);
            object.state = settled.state();

            if (changesKept(before, settled)) {
                app.recorder.keptChanged(object.key);
                logKept(object, before, settled.state());
            }
            app.inventory.changed(object);
            app.journal.changed(object, appeared ? null : before, settled.findings(), deploy);
        }
        app.journal.status(object, live.path("status"));
        noteRun(object);
    }

    /** A Job's success is saved while the Job exists, since it may be deleted while the controller is down. */
    private void noteRun(ManagedObject object) {
        if (object.state != null && object.live != null && object.standing.isInGit()) {
            ObjectCheckpoint.Standing standing = JobRuns.hasSucceeded(object.live)
                    ? ObjectCheckpoint.Standing.EXPIRED
                    : ObjectCheckpoint.Standing.DECLARED;
            if (standing != object.standing) {
                object.standing = standing;
                app.inventory.changed(object);
            }
        }
    }

    /** Only when keeping begins: an operator may write the field many times a second. */
    private void logKept(ManagedObject object, @Nullable ObjectState before, ObjectState now) {
        Set<FieldPath> known = before == null
                ? Set.of()
                : before.kept().stream().map(KeptField::path).collect(Collectors.toSet());
        List<KeptField> fresh =
                now.kept().stream().filter(kept -> !known.contains(kept.path())).toList();
        if (!fresh.isEmpty()) {
            Function<FieldPath, String> paths = object.paths(app.redactor());
            Stream<String> lines =
                    fresh.stream().map(kept -> "Keeping " + paths.apply(kept.path()) + " (" + kept.manager() + ")");
            Listing.first(lines, fresh.size(), MOST_LOGGED).forEach(line -> app.did("Kept", object.key, line));
        }
    }

    private static boolean changesKept(@Nullable ObjectState before, ObserveResult.Resolved settled) {
        List<KeptField> kept = settled.state().kept();
        return !kept.equals(before == null ? List.of() : before.kept())
                || (!kept.isEmpty()
                        && settled.findings().stream()
                                .anyMatch(finding -> finding.source() != AttributedChange.Source.SELF));
    }

    private void gone(ManagedObject object, ObjectEvent sighting) {
        fights.record(object);
        Manifest last = sighting.object() != null ? sighting.object() : object.live;
        ObjectState state = object.state;
        boolean news = !object.isMissing() && state != null && !state.isRestored();
        if (sighting.object() != null) {
            object.goneAt = Instant.now();
        }
        object.loaded = true;
        object.version = sighting.version();
        object.live = null;
        object.health = null;
        if (!object.standing.isInGit()) {
            app.journal.removed(object, object.deletedBy);
            app.inventory.forget(object);
            // What it held, such as a node port, may be what a deploy was refused for.
            app.deployer.nudge();
            return;
        }
        boolean witnessed = sighting.object() != null;
        if (news && state != null && object.deletedBy == null && JobRuns.staysDeleted(state, last, witnessed)) {
            if (!witnessed && object.standing != ObjectCheckpoint.Standing.EXPIRED && !JobRuns.hasTtl(state)) {
                app.warn(
                        "NotRunAgain",
                        object.key
                                + " was deleted before its result was seen, and may have succeeded. To run it again, change its manifest");
            }
            object.standing = ObjectCheckpoint.Standing.EXPIRED;
        }
        app.inventory.changed(object);
        if (news && object.deletedBy == null) {
            app.journal.deleted(object);
        }
    }

    private void probe(ManagedObject object, Supplier<JsonNode> question) {
        object.busy = true;
        app.mailbox.spawn(() -> {
            JsonNode answer = Json.ABSENT;
            try {
                answer = question.get();
            } finally {
                JsonNode dryRun = answer;
                app.mailbox.post(() -> {
                    object.busy = false;
                    if (!object.inbox.isEmpty()) {
                        app.quarantine.contain(object, () -> judgeNext(object, dryRun));
                    }
                    advance(object);
                });
            }
        });
    }

    private JsonNode dryRun(ManagedObject object, ObjectNode body) {
        try {
            return ObjectWriter.apply(app.undoApi, app.mailbox.ask(object::path), app.marked(body), true, true);
        } catch (ApiException _) {
            return Json.ABSENT;
        }
    }

    private JsonNode awaitAutoscaler(ManagedObject object, int replicas) {
        app.mailbox.await(
                () -> {
                    Autoscaler autoscaler = app.autoscalers.of(object.key);
                    return autoscaler == null || autoscaler.desiredReplicas() == replicas;
                },
                AUTOSCALER_PATIENCE);
        return Json.ABSENT;
    }
}
