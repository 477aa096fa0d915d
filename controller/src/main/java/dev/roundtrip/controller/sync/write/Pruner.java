package dev.roundtrip.controller.sync.write;

import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.deletion.ClusterReader;
import dev.roundtrip.controller.deletion.DeletionGuard;
import dev.roundtrip.controller.deletion.ObjectDeleter;
import dev.roundtrip.controller.deletion.PruneReview;
import dev.roundtrip.controller.plan.deletion.ApprovalLevel;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.deletion.PrunePlan;
import dev.roundtrip.controller.plan.deletion.PruneVerdict;
import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.order.DeletionRank;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** From a worker: plans the deletion of the dropped objects and carries it out. An object is remembered until it has gone. */
public final class Pruner {
    /** How long a stage waits for its deletions, so that most are in the deploy's own state commit. */
    private static final Duration SETTLE = Duration.ofSeconds(2);

    public final Map<ObjectKey, String> failures = new ConcurrentHashMap<>();
    public final AtomicInteger deleted = new AtomicInteger();

    /** What changed between the plan and its turn, and has to be planned again. */
    public final Queue<ObjectKey> changed = new ConcurrentLinkedQueue<>();

    /** What has only now been held back. */
    public final Set<ObjectKey> retired = ConcurrentHashMap.newKeySet();

    private final App app;
    private final Revision revision;
    private final PruneGuard.Occasion occasion;
    private final BooleanSupplier stopped;
    private final ClusterReader reader;
    private final DeletionGuard guard;
    private Map<String, String> receiversElsewhere = Map.of();

    /** @param cloudMayGo whether there is consent to delete cloud resources */
    public Pruner(
            App app, Revision revision, PruneGuard.Occasion occasion, boolean cloudMayGo, BooleanSupplier stopped) {
        this.app = app;
        this.revision = revision;
        this.occasion = occasion;
        this.stopped = stopped;
        this.reader = app.services.readerFor(app.api);
        this.guard = new DeletionGuard(reader, cloudMayGo);
    }

    /** On the loop. What is held back only for another GitSync counts too: after a start, that one has yet to say what it declares. */
    public boolean mayDelete() {
        return app.inventory.dropped.values().stream()
                .anyMatch(object -> object.deletedBy == null
                        && (object.live == null
                                || (protection(
                                                        app.sync().spec(),
                                                        object.state,
                                                        app.holds.isHeld(object),
                                                        object.live.tree(),
                                                        occasion)
                                                .isEmpty()
                                        && !isData(object))));
    }

    /** On the loop, for Observe mode: what Roundtrip once applied, Git has dropped, and nothing on the object protects. */
    public static List<ManagedObject> due(App app) {
        DeletionGuard guard = new DeletionGuard(app.services.readerFor(app.api), false);
        return app.inventory.dropped.values().stream()
                .filter(object -> object.live != null
                        && protection(
                                        app.sync().spec(),
                                        object.state,
                                        app.holds.isHeld(object),
                                        object.live.tree(),
                                        PruneGuard.Occasion.DROPPED)
                                .isEmpty()
                        && guard.ownObjection(subjectOf(app, object)).isEmpty())
                .toList();
    }

    /** @param baseline how many objects the GitSync had, or empty if a prune of any size may go ahead */
    public PrunePlan plan(Set<ObjectKey> declared, OptionalInt baseline) {
        receiversElsewhere = app.services.peers().receivers(app.sync());
        Set<String> declaredUids = app.mailbox.ask(this::declaredUids);
        List<PruneReview.Dropped> dropped = new ArrayList<>();
        for (ManagedObject object : app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.values()))) {
            Set<String> pretenders = app.claims.pretenders(object.key);
            app.mailbox
                    .ask(() -> object.deletedBy == null && isOurs(object, declaredUids)
                            ? Optional.of(new PruneReview.Dropped(
                                    subjectOf(app, object),
                                    protection(object, pretenders),
                                    object.standing == ObjectCheckpoint.Standing.RETIRED))
                            : Optional.<PruneReview.Dropped>empty())
                    .ifPresent(dropped::add);
        }
        Approvals approvals = app.mailbox.ask(() -> app.recorder.head().approvals());
        boolean rollingOut =
                app.mailbox.ask(() -> app.inventory.unhealthy.keySet().stream().anyMatch(BuiltInKinds::isWorkload));
        return new PruneReview(reader, guard, approvals, declared)
                .plan(dropped, baseline, rollingOut ? PruneReview.Pods.ROLLING_OUT : PruneReview.Pods.SETTLED);
    }

    /** The dropped objects, stage by stage in the order of deletion. */
    public List<List<ManagedObject>> stages() {
        return app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.values().stream()
                        .collect(Collectors.groupingBy(
                                object -> DeletionRank.of(Objects.requireNonNull(object.declared()), isCloud(object)),
                                TreeMap::new,
                                Collectors.toList()))
                        .values())
                .reversed());
    }

    /** On the loop. */
    public boolean isCloud(ManagedObject object) {
        return object.live != null && !BuiltInKinds.has(object.key) && guard.isCloud(object.live.tree());
    }

    /** Returns the objects that should have gone and are still there: finalizers hold them, or deleting failed. */
    public List<ManagedObject> prune(List<ManagedObject> stage, PrunePlan plan) {
        Set<String> declaredUids = app.mailbox.ask(this::declaredUids);
        Parallel.forEach(stage, App.WRITES_AT_ONCE, object -> {
            if (!stopped.getAsBoolean()) {
                prune(object, plan, declaredUids);
            }
        });
        Deque<ManagedObject> going = new ArrayDeque<>(stage);
        app.mailbox.await(
                () -> {
                    while (!going.isEmpty() && !isGoing(going.getFirst())) {
                        going.removeFirst();
                    }
                    return going.isEmpty();
                },
                SETTLE);
        Set<ObjectKey> undecided = Set.copyOf(changed);
        return app.mailbox.ask(() -> stage.stream()
                .filter(object -> isGoing(object) || failures.containsKey(object.key) || undecided.contains(object.key))
                .toList());
    }

    /** Why an object must stay whatever is approved, and whatever other GitSyncs declare. */
    public static Optional<String> protection(
            GitSyncSpec spec, @Nullable ObjectState state, boolean held, JsonNode live, PruneGuard.Occasion occasion) {
        if (occasion == PruneGuard.Occasion.DROPPED && !spec.prune()) {
            return Optional.of("spec.prune is false");
        }
        if (held) {
            return Optional.of("it is on hold");
        }
        return Optional.ofNullable(state)
                .flatMap(ObjectState::otherDeployer)
                .map(rival -> rival + " writes to it")
                .or(() -> PruneGuard.objection(live, occasion))
                .or(() -> state == null ? Optional.empty() : PruneGuard.declaredObjection(state, occasion));
    }

    private Optional<String> protection(ManagedObject object, Set<String> pretenders) {
        return app.services.board().receivers(object.key, app.id).stream()
                .filter(other -> !pretenders.contains(other))
                .findFirst()
                .or(() -> receiversElsewhere.isEmpty()
                        ? Optional.empty()
                        : Optional.ofNullable(
                                receiversElsewhere.get(app.services.peers().digestOf(object.key))))
                .map(other -> "GitSync " + other + " declares it")
                .or(() -> protection(
                        app.sync().spec(),
                        object.state,
                        app.holds.isHeld(object),
                        Objects.requireNonNull(object.live).tree(),
                        occasion))
                .or(() -> isCloud(object) && hasLostRecord()
                        ? Optional.of(
                                "another cluster of this name has the record, and may be using this cloud resource")
                        : Optional.empty());
    }

    private boolean hasLostRecord() {
        Outcome recorded = Conditions.outcomesOf(app.sync().status()).get(ConditionType.RECORDED);
        return recorded != null && recorded.reason() == Reason.OTHER_CLUSTER;
    }

    private void prune(ManagedObject object, PrunePlan plan, Set<String> declaredUids) {
        Set<String> pretenders = app.claims.pretenders(object.key);
        try (ObjectWriteSession turn = ObjectWriteSession.take(app, object)) {
            if (app.services.peers().hasOtherShards() && isToGo(plan, object.key)) {
                // Another shard's status can arrive before its mark on the object does.
                turn.refresh(turn.view());
            }
            Optional<Manifest> live = app.mailbox.ask(() -> decide(object, plan, declaredUids, pretenders));
            if (live.isPresent()) {
                delete(object, live.get());
            }
        } catch (ApiException e) {
            failed(object, e);
        }
    }

    private void delete(ManagedObject object, Manifest live) {
        new ObjectDeleter(app.api, app.id).delete(app.mailbox.ask(object::path), live);
        deleted.incrementAndGet();
        app.meters.prunes.increment();
        app.did(
                "Pruned",
                object.key,
                occasion == PruneGuard.Occasion.DROPPED
                        ? "Deleted, since Git has dropped it"
                        : "Deleted with its GitSync");
        app.mailbox.call(() -> app.deployer.credit(revision));
    }

    /** After a 404, the watch reports that the object has gone. */
    private void failed(ManagedObject object, ApiException e) {
        if (e.isNotFound() && !ApiErrors.isUnknownKind(e)) {
            return;
        }
        app.mailbox.call(() -> object.deletedBy = null);
        if (e.isConflict()) {
            changed.add(object.key);
        } else {
            failures.put(
                    object.key,
                    object.key + " could not be pruned: " + app.mailbox.ask(() -> app.explain(object, e, null)));
        }
    }

    /** The object to delete now, or empty. What needs no request is checked again, since the plan may be seconds old. */
    private Optional<Manifest> decide(
            ManagedObject object, PrunePlan plan, Set<String> declaredUids, Set<String> pretenders) {
        app.tracker.catchUp(object);
        if (!app.inventory.holds(object) || object.standing.isInGit() || object.deletedBy != null) {
            return Optional.empty();
        }
        if (!object.loaded) {
            failures.put(object.key, object.key + " could not be pruned: it cannot be read");
            return Optional.empty();
        }
        if (!isOurs(object, declaredUids)) {
            app.journal.removed(object, revision);
            app.inventory.forget(object);
            return Optional.empty();
        }
        PruneVerdict.Kind verdict = plan.of(object.key).map(PruneVerdict::kind).orElse(null);
        if (verdict == PruneVerdict.Kind.KEEP || verdict == PruneVerdict.Kind.DATA) {
            retire(object);
        } else if (verdict == null
                || (verdict == PruneVerdict.Kind.DELETE
                        && (protection(object, pretenders).isPresent() || isData(object)))) {
            changed.add(object.key);
        } else if (verdict == PruneVerdict.Kind.DELETE) {
            Manifest live = Objects.requireNonNull(object.live);
            JsonNode metadata = live.tree().path("metadata");
            object.deletedBy = revision;
            object.appliedUid = Json.text(metadata, "uid");
            return metadata.has("deletionTimestamp") ? Optional.empty() : Optional.of(live);
        }
        return Optional.empty();
    }

    private boolean isData(ManagedObject object) {
        return app.recorder.head().approvals().of(object.key) != ApprovalLevel.WITH_DATA
                && guard.ownObjection(subjectOf(app, object)).isPresent();
    }

    private boolean isOurs(ManagedObject object, Set<String> declaredUids) {
        JsonNode live = object.live == null ? Json.ABSENT : object.live.tree();
        return object.loaded
                && PruneGuard.isOurs(live, object.appliedUid, app.id)
                && !declaredUids.contains(Json.text(live, "metadata", "uid"))
                && !app.claims.shards.isOfOtherShard(object);
    }

    private static DeletionGuard.Subject subjectOf(App app, ManagedObject object) {
        return new DeletionGuard.Subject(
                Objects.requireNonNull(object.live),
                object.declared(),
                app.recorder.head().generated().contains(object.key));
    }

    private boolean isGoing(ManagedObject object) {
        return object.deletedBy != null && app.inventory.holds(object);
    }

    public static boolean isToGo(PrunePlan plan, ObjectKey key) {
        return plan.of(key)
                .filter(verdict -> verdict.kind() == PruneVerdict.Kind.DELETE)
                .isPresent();
    }

    private void retire(ManagedObject object) {
        if (object.standing != ObjectCheckpoint.Standing.RETIRED) {
            object.standing = ObjectCheckpoint.Standing.RETIRED;
            retired.add(object.key);
            app.inventory.changed(object);
            app.deployer.credit(revision);
            app.journal.declared(object, revision);
        }
    }

    /** One object can be served in two API groups, and so go by two keys. */
    private Set<String> declaredUids() {
        return app.inventory.all().stream()
                .filter(object -> object.standing.isInGit())
                .map(object -> object.state)
                .filter(Objects::nonNull)
                .map(ObjectState::uid)
                .collect(Collectors.toSet());
    }
}
