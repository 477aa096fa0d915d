package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.apply.ObjectWriter;
import dev.roundtrip.controller.checkpoint.HookLog;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.Namespaces;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.deletion.DeletionGuard;
import dev.roundtrip.controller.deletion.ObjectDeleter;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.deletion.DataRules;
import dev.roundtrip.controller.plan.deletion.PruneVerdict;
import dev.roundtrip.controller.plan.order.Hook;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Creates, reads and deletes the objects of hooks, from a worker. They are not guarded, recorded or pruned. */
public final class HookObjects {
    /** Marks the run that made an object, so that a restart can tell it from one that an earlier run left. */
    private static final String RUN = "roundtrip.dev/hook-run";

    private final App app;
    private final Map<ObjectKey, Subscription> watches = new ConcurrentHashMap<>();

    /** A Job with a short TTL may be gone before it is looked at. */
    private final Map<ObjectKey, Manifest> lastStates = new ConcurrentHashMap<>();

    public HookObjects(App app) {
        this.app = app;
    }

    /** The object of this run, as it is or was last seen. It is watched from here on. */
    Optional<ObjectNode> find(HookLog.Run run) {
        watch(run);
        return current(run).filter(object -> isOf(run, object));
    }

    Optional<ObjectNode> lastState(HookLog.Run run) {
        return Optional.ofNullable(lastStates.get(run.key()))
                .map(Manifest::tree)
                .filter(object -> isOf(run, object));
    }

    /**
     * Removes what an earlier run left, where the policy says so or the hook could not run otherwise. Returns whether the
     * way is clear.
     */
    boolean clear(HookLog.Run run, Hook hook) {
        ObjectNode old = current(run).orElse(null);
        if (old == null || isOf(run, old)) {
            return true;
        }
        boolean runs = Hook.runs(run.key());
        if (DataRules.ofKind(run.key()).isPresent() && !isHook(old)) {
            return true;
        }
        if (!isHook(old)) {
            // Writing it would make it a hook, which a delete policy then removes.
            if (runs
                    || !Json.text(old, "metadata", "annotations", MetadataKeys.SYNC)
                            .equals(app.id)) {
                throw new Refusal("an object of that name exists and is no hook: delete it, or rename the hook");
            }
        } else if (runs || hook.cleanup().contains(Hook.Cleanup.BEFORE_CREATION)) {
            return !delete(run, old, runs) || current(run).isEmpty();
        }
        return true;
    }

    ObjectNode create(HookLog.Run run, Manifest manifest) {
        watch(run);
        ObjectNode body = manifest.tree();
        ObjectNode metadata =
                body.withObjectProperty("metadata").put("name", run.key().name());
        metadata.remove("generateName");
        metadata.withObjectProperty("annotations").put(RUN, run.token());
        if (run.key().namespace().equals(app.sync().targetNamespace())) {
            Namespaces.ensure(app.api, run.key().namespace());
        }
        return ObjectWriter.create(app.api, resource(run).path(run.key()), body, true, false);
    }

    void delete(HookLog.Run run) {
        current(run).filter(object -> isOf(run, object)).ifPresent(object -> delete(run, object, false));
    }

    /** Whether some GitSync manages or is adopting an ordinary object of this name, which a hook then leaves alone. */
    boolean isManaged(HookLog.Run run) {
        return app.services.board().ownerOf(run.key()).isPresent()
                && current(run)
                        .filter(object -> !isHook(object)
                                || !Json.text(object, "metadata", "annotations", MetadataKeys.SYNC)
                                        .isEmpty())
                        .isPresent();
    }

    /** From any thread. */
    public void stopWatching() {
        watches.values().forEach(Subscription::close);
        watches.clear();
        lastStates.clear();
    }

    private static boolean isHook(ObjectNode object) {
        return Hook.of(Manifest.of(object)).isPresent();
    }

    private static boolean isOf(HookLog.Run run, JsonNode object) {
        return Json.text(object, "metadata", "annotations", RUN).equals(run.token());
    }

    private Optional<ObjectNode> current(HookLog.Run run) {
        return app.api.find(resource(run).path(run.key()));
    }

    /**
     * Returns false if the object stays, because deleting it would destroy data.
     *
     * @param inTheWay whether it must go for the hook to run again. It then goes alone, and leaves the data that it owns
     */
    private boolean delete(HookLog.Run run, ObjectNode object, boolean inTheWay) {
        if (object.path("metadata").has("deletionTimestamp")) {
            return true;
        }
        Manifest live = Manifest.of(object);
        Optional<String> objection = new DeletionGuard(app.services.readerFor(app.api), false)
                .objection(new DeletionGuard.Subject(live, null, false), false)
                .map(PruneVerdict::why);
        ObjectDeleter deleter = new ObjectDeleter(app.api, app.id);
        try {
            if (objection.isEmpty()) {
                deleter.delete(resource(run).path(run.key()), live);
            } else if (inTheWay) {
                deleter.deleteAlone(resource(run).path(run.key()), live);
                app.warn(
                        "NotPruned",
                        "The hook " + run.key() + " is deleted without what it owns, or else " + objection.get());
            } else {
                app.warn("NotPruned", "The hook " + run.key() + " is not deleted: " + objection.get());
            }
        } catch (ApiException e) {
            if (!e.isNotFound() && !e.isConflict()) {
                throw e;
            }
        }
        return objection.isEmpty() || inTheWay;
    }

    private ApiResource resource(HookLog.Run run) {
        return app.services
                .discovery()
                .find(kinds -> kinds.nearest(run.key().group(), run.key().kind(), run.apiVersion()))
                .orElseThrow(() -> new Refusal(
                        "unknown kind " + run.key().kind() + " in " + run.apiVersion() + ": install its CRD"));
    }

    private void watch(HookLog.Run run) {
        if (watches.containsKey(run.key())) {
            return;
        }
        Subscription subscription = app.services
                .watches()
                .subscribe(app.api, resource(run), run.key().namespace(), sighting -> {
                    Manifest object = sighting.object();
                    if (object != null) {
                        lastStates.put(sighting.key(), object);
                        if (sighting.gone()
                                || HookRunner.progressOf(object.tree()).state() != Health.State.PROGRESSING) {
                            app.mailbox.post(app.deployer::wake);
                        }
                    }
                });
        try {
            subscription.follow(List.of(run.key()));
            subscription.load(List.of(run.key()));
            watches.put(run.key(), subscription);
        } catch (RuntimeException e) {
            subscription.close();
            throw e;
        }
    }
}
