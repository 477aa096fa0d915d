package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Parallel;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.Composed;
import dev.roundtrip.controller.plan.DeletionRank;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.PruneGuard;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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

/** Deletes objects from a worker, each only if no guard objects. An object is remembered until it has gone. */
final class Pruner {
    /** How long a stage waits for its deletions, so that most are in the deploy's own state commit. */
    private static final Duration SETTLE = Duration.ofSeconds(2);

    final Map<ObjectKey, String> failures = new ConcurrentHashMap<>();
    final Queue<String> notices = new ConcurrentLinkedQueue<>();
    final AtomicInteger deleted = new AtomicInteger();

    private final App app;
    private final Revision revision;
    private final PruneGuard.Occasion occasion;
    private final BooleanSupplier stopped;

    Pruner(App app, Revision revision, PruneGuard.Occasion occasion, BooleanSupplier stopped) {
        this.app = app;
        this.revision = revision;
        this.occasion = occasion;
        this.stopped = stopped;
    }

    /** On the loop: in the reverse order of a deploy. */
    static List<List<Tracked>> inOrder(Collection<Tracked> objects) {
        Map<DeletionRank, List<Tracked>> stages = objects.stream()
                .filter(Tracked::isRemembered)
                .collect(Collectors.groupingBy(
                        object -> DeletionRank.of(Objects.requireNonNull(object.declared()), isCloud(object)),
                        TreeMap::new,
                        Collectors.toList()));
        return List.copyOf(stages.values()).reversed();
    }

    /** On the loop: the cloud resources that are still being deleted, and may need what comes after them for that. */
    List<ObjectKey> lingeringInCloud(List<Tracked> stage) {
        return stage.stream()
                .filter(object -> object.deletedBy != null && app.inventory.holds(object) && isCloud(object))
                .map(object -> object.key)
                .toList();
    }

    private static boolean isCloud(Tracked object) {
        return (object.resource != null && object.resource.crossplane())
                || (object.live != null && CloudKinds.isCustom(object.key) && CloudKinds.isCloud(object.live.tree()));
    }

    /** Returns whether all that was deleted has gone. */
    boolean prune(List<Tracked> stage) {
        Set<String> declared = app.mailbox.ask(this::declaredUids);
        Parallel.forEach(stage, App.WRITES_AT_ONCE, object -> {
            if (!stopped.getAsBoolean()) {
                prune(object, declared);
            }
        });
        Deque<Tracked> going = new ArrayDeque<>(stage);
        return app.mailbox.await(
                () -> {
                    while (!going.isEmpty()
                            && (going.getFirst().deletedBy == null || !app.inventory.holds(going.getFirst()))) {
                        going.removeFirst();
                    }
                    return going.isEmpty();
                },
                SETTLE);
    }

    private void prune(Tracked object, Set<String> declaredUids) {
        Set<String> pretenders = app.claims.pretenders(object.key);
        try (Turn turn = Turn.take(app, object)) {
            Optional<String> path = app.mailbox.ask(() -> decide(turn.object, declaredUids, pretenders));
            if (path.isPresent()) {
                delete(object, path.get());
            }
        }
    }

    private void delete(Tracked object, String path) {
        try {
            String uid = app.mailbox.ask(() -> object.appliedUid);
            // A composite has no finalizer that waits for what it composed.
            if (app.mailbox.ask(() -> isCloud(object)
                    && object.live != null
                    && !Composed.of(object.live).isEmpty())) {
                app.api.deleteInForeground(path, uid);
            } else {
                app.api.delete(path, uid);
            }
            deleted.incrementAndGet();
            app.meters.prunes.increment();
            app.did(
                    "Pruned",
                    object.key,
                    occasion == PruneGuard.Occasion.DROPPED
                            ? "Deleted, since Git has dropped it"
                            : "Deleted with its GitSync");
            app.mailbox.call(() -> app.deployer.credit(revision));
        } catch (ApiException e) {
            // After a 404 or a failed UID check, the watch tells what became of the object.
            if (Refusal.isAboutKind(e) || !(e.isNotFound() || e.isConflict())) {
                failures.put(
                        object.key,
                        object.key + " could not be pruned: "
                                + app.mailbox.ask(() -> {
                                    object.deletedBy = null;
                                    return app.explain(object, e, null);
                                }));
            }
        }
    }

    /** The path to delete, or empty. */
    private Optional<String> decide(Tracked object, Set<String> declaredUids, Set<String> pretenders) {
        app.tracker.catchUp(object);
        if (!app.inventory.holds(object) || object.standing.isInGit()) {
            return Optional.empty();
        }
        if (!object.loaded) {
            failures.put(object.key, object.key + " could not be pruned: it cannot be read");
            return Optional.empty();
        }
        JsonNode live = object.live == null ? Json.ABSENT : object.live.tree();
        String uid = Json.text(live, "metadata", "uid");
        if (!PruneGuard.isOurs(live, object.appliedUid, app.id) || declaredUids.contains(uid)) {
            app.journal.removed(object, revision);
            app.inventory.forget(object);
            return Optional.empty();
        }
        Optional<String> objection = app.services.board().receivers(object.key, app.id).stream()
                .filter(other -> !pretenders.contains(other))
                .findFirst()
                .map(other -> "GitSync " + other + " declares it")
                .or(() -> objection(app.sync().spec(), object.state, live, occasion));
        if (objection.isPresent()) {
            notices.add(object.key + " is not pruned: " + objection.get());
            retire(object);
            return Optional.empty();
        }
        object.deletedBy = revision;
        object.appliedUid = uid;
        return live.path("metadata").has("deletionTimestamp") ? Optional.empty() : Optional.of(object.path());
    }

    /** Why an object must stay, whatever other GitSyncs declare. */
    static Optional<String> objection(
            GitSyncSpec spec, @Nullable ObjectState state, JsonNode live, PruneGuard.Occasion occasion) {
        if (occasion == PruneGuard.Occasion.DROPPED && !spec.prune()) {
            return Optional.of("spec.prune is false");
        }
        if (state != null && state.isHeld(Instant.now())) {
            return Optional.of("it is on hold");
        }
        return Optional.ofNullable(state)
                .flatMap(ObjectState::rival)
                .map(rival -> rival + " writes to it")
                .or(() -> PruneGuard.firstObjection(live, occasion))
                .or(() -> state == null ? Optional.empty() : PruneGuard.unwrittenObjection(state, occasion));
    }

    private void retire(Tracked object) {
        if (object.standing != Remembered.Standing.RETIRED) {
            object.standing = Remembered.Standing.RETIRED;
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
