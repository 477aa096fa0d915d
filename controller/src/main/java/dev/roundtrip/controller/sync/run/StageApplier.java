package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.apply.DryRun;
import dev.roundtrip.controller.apply.ReplacementGuard;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.Namespaces;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.order.Stage;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.write.ObjectWriteSession;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Dry-runs and writes the changed objects of a commit, from a deploy's worker. Closing it ends the attempt. */
final class StageApplier implements AutoCloseable {
    /** A new or changed CRD takes a moment to be served, even once it is established. */
    private static final Duration DEFINITION_PATIENCE = Duration.ofSeconds(30);

    /** For an object that the new CRD should admit. It may just as well be wrong. */
    private static final Duration SCHEMA_PATIENCE = Duration.ofSeconds(5);

    private static final Duration DEFINITION_POLL = Duration.ofMillis(100);

    final Queue<ObjectKey> written = new ConcurrentLinkedQueue<>();

    private final App app;
    private final DeployRun.Job job;
    private final DesiredState declaration;
    private final DeployProblems problems;
    private final RestoreStep restore;
    private final List<DesiredState.Target> changes;
    private final Set<ObjectKey> changing;
    private boolean remembered;

    StageApplier(
            App app,
            DeployRun.Job job,
            DesiredState declaration,
            DeployProblems problems,
            RestoreStep restore,
            List<DesiredState.Target> changes) {
        this.restore = restore;
        this.app = app;
        this.job = job;
        this.declaration = declaration;
        this.problems = problems;
        this.changes = changes;
        this.changing = changes.stream().map(DesiredState.Target::key).collect(Collectors.toSet());
    }

    /**
     * A single write is its own dry run, and a first deploy has nothing running that half a commit could break.
     *
     * @param hooksFirst whether hooks are to run before the first write, and may yet change the server's answer
     */
    void rehearse(boolean hooksFirst) {
        if ((changes.size() < 2 && !hooksFirst) || !app.mailbox.ask(this::isRunning)) {
            return;
        }
        DryRun rehearsal = new DryRun(app.api, job.sync(), declaration, changing, hooksFirst);
        Parallel.forEach(changes, App.WRITES_AT_ONCE, target -> {
            if (app.mailbox.ask(() -> isWatched(target))) {
                attempt(target, object -> rehearsal.of(ObjectWriteSession.peek(app, object), target.manifest()));
            }
        });
    }

    /** Writes some of the changes stage by stage, having first remembered them. */
    void write(List<DesiredState.Target> targets) {
        if (!targets.isEmpty() && problems.refused.isEmpty() && !job.stopped().getAsBoolean()) {
            remember();
            writeStages(targets);
        }
    }

    @Override
    public void close() {
        app.mailbox.call(this::releaseUnwritten);
    }

    private boolean isRunning() {
        return app.inventory.all().stream().anyMatch(object -> object.live != null);
    }

    /** All at once, so that a workload knows of an autoscaler that a later wave brings. */
    private void remember() {
        if (remembered) {
            return;
        }
        remembered = true;
        app.mailbox.call(() -> {
            for (DesiredState.Target target : changes) {
                ManagedObject object = app.inventory.track(target.key());
                object.pending = target.manifest();
                object.owned = true;
                app.inventory.changed(object);
            }
            app.deployer.credit(job.revision());
        });
        app.recorder.save();
    }

    private void writeStages(List<DesiredState.Target> targets) {
        Map<Stage, List<DesiredState.Target>> stages = targets.stream()
                .collect(Collectors.groupingBy(target -> Stage.of(target.key()), TreeMap::new, Collectors.toList()));
        ensureTargetNamespace(targets);
        for (List<DesiredState.Target> stage : stages.values()) {
            if (problems.refused.isEmpty()) {
                writeStage(stage);
            }
        }
    }

    /** An object whose kind an earlier stage has just defined is written as soon as that is served, and holds up no other. */
    private void writeStage(List<DesiredState.Target> stage) {
        Instant deadline = Instant.now().plus(DEFINITION_PATIENCE);
        List<DesiredState.Target> left = writeWatched(stage);
        while (!left.isEmpty() && !job.stopped().getAsBoolean()) {
            DeployProblems found = new DeployProblems();
            DeployRun.watch(app, left, app.services.discovery().refresh(), found);
            problems.refused.putAll(found.refused);
            left = writeWatched(left);
            List<DesiredState.Target> late = left;
            if (Instant.now().isAfter(deadline)
                    || app.mailbox.ask(() -> late.stream().noneMatch(this::mayYetBeServed))) {
                late.forEach(target -> problems.unserved.put(
                        target.key(), found.unserved.getOrDefault(target.key(), target + ": it cannot be read yet")));
                return;
            }
            app.mailbox.pause(DEFINITION_POLL);
        }
    }

    /** Returns those that are still to be written. */
    private List<DesiredState.Target> writeWatched(List<DesiredState.Target> targets) {
        Map<Boolean, List<DesiredState.Target>> watched = app.mailbox.ask(() -> targets.stream()
                .filter(target -> !problems.has(target.key()))
                .collect(Collectors.partitioningBy(this::isWatched)));
        Parallel.forEach(watched.getOrDefault(true, List.of()), App.WRITES_AT_ONCE, target -> {
            if (!job.stopped().getAsBoolean()) {
                attempt(target, object -> apply(object, target));
            }
        });
        return watched.getOrDefault(false, List.of());
    }

    /** Whether the object's CRD lists its version, and has not been turned down, as for a missing certificate. */
    private boolean mayYetBeServed(DesiredState.Target target) {
        ManagedObject definition =
                declaration.definitionOf(target.key()).map(app.inventory::get).orElse(null);
        if (definition == null || definition.live == null || definition.health == null) {
            return false;
        }
        return definition.health.state() != Health.State.DEGRADED
                && definition
                        .live
                        .tree()
                        .path("spec")
                        .path("versions")
                        .valueStream()
                        .anyMatch(version -> version.path("served").asBoolean(false)
                                && target.manifest().apiVersion().endsWith("/" + Json.text(version, "name")));
    }

    private void ensureTargetNamespace(List<DesiredState.Target> targets) {
        ObjectKey namespace = ApiResource.NAMESPACES.key("", job.sync().targetNamespace());
        boolean needed = !declaration.targets.containsKey(namespace)
                && app.mailbox.ask(() -> targets.stream()
                        .map(DesiredState.Target::key)
                        .anyMatch(key ->
                                key.namespace().equals(namespace.name()) && app.inventory.track(key).live == null));
        try {
            if (needed) {
                Namespaces.ensure(app.api, namespace.name());
            }
        } catch (ApiException e) {
            problems.refused.put(namespace, namespace + ": " + ApiErrors.explain(e, app.identity(), null));
        }
    }

    private void apply(ManagedObject object, DesiredState.Target target) {
        if (!restore.admits(object, target)) {
            return;
        }
        boolean redefined = declaration
                .definitionOf(target.key())
                .filter(changing::contains)
                .isPresent();
        Instant deadline = Instant.now().plus(SCHEMA_PATIENCE);
        while (true) {
            try (ObjectWriteSession turn = ObjectWriteSession.take(app, object)) {
                restore.apply(turn, target, job.revision());
                written.add(target.key());
                app.meters.applies.increment();
                app.did(
                        "Applied",
                        target.key(),
                        "Applied from " + Revision.shortId(job.revision().id()));
                return;
            } catch (ApiException e) {
                boolean early =
                        ApiErrors.isUnknownKind(e) || e.isInvalid() || e.text().contains("not declared in schema");
                if (!redefined || !early || Instant.now().isAfter(deadline)) {
                    throw e;
                }
            }
            app.mailbox.pause(DEFINITION_POLL);
        }
    }

    private void attempt(DesiredState.Target target, Consumer<ManagedObject> work) {
        ManagedObject object = app.mailbox.ask(() -> app.inventory.track(target.key()));
        try {
            work.accept(object);
        } catch (ReplacementGuard.HeldBack e) {
            problems.unreplaced.put(target.key(), e.replacement);
        } catch (CancellationException e) {
            throw e;
        } catch (RuntimeException | Error e) {
            if (e instanceof ApiException refusal && ApiErrors.isUnknownKind(refusal)) {
                ServedKinds kinds = app.services.discovery().refresh();
                if (DesiredState.resourceOf(target.manifest(), kinds).isEmpty()) {
                    problems.unserved.put(
                            target.key(), target + ": " + DesiredState.whyUnserved(target.manifest(), kinds));
                    return;
                }
            }
            problems.refused.put(
                    target.key(), target + ": " + app.mailbox.ask(() -> app.explain(object, e, target.manifest())));
            if (e instanceof ApiException answer ? !answer.isRefusal() : !(e instanceof Refusal)) {
                problems.unsure.add(target.key());
            }
        }
    }

    private boolean isWatched(DesiredState.Target target) {
        ManagedObject object = app.inventory.get(target.key());
        return object != null
                && object.loaded
                && object.resource != null
                && object.resource.apiVersion().equals(target.manifest().apiVersion());
    }

    /** What certainly was not written is not remembered as if it might have been, nor kept from other GitSyncs. */
    private void releaseUnwritten() {
        for (DesiredState.Target target : changes) {
            ManagedObject object = app.inventory.track(target.key());
            boolean ours = !object.appliedUid.isEmpty()
                    || (object.live != null && PruneGuard.isOurs(object.live.tree(), "", app.id) && object.owned);
            if (!problems.unsure.contains(target.key()) && (object.pending != null || !ours)) {
                object.pending = null;
                object.owned = ours;
                if (!ours) {
                    app.services.board().release(object.key, app.id);
                }
                app.inventory.changed(object);
            }
        }
    }
}
