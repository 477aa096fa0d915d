package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.checkpoint.HookLog;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.health.HealthRules;
import dev.roundtrip.controller.health.VolumeClaims;
import dev.roundtrip.controller.plan.order.Hook;
import dev.roundtrip.controller.plan.order.Stage;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.git.Digests;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the hooks of one render, from a worker. Each step is in the record first, so that no hook runs twice. */
public final class HookRunner {
    private record Item(String id, DesiredState.HookTarget target) {
        Hook hook() {
            return target.hook();
        }
    }

    private final App app;
    private final HookObjects objects;
    private final List<DesiredState.HookTarget> hooks;
    private final Duration timeout;
    private HookLog log;

    public HookRunner(App app, List<DesiredState.HookTarget> hooks) {
        this.app = app;
        this.objects = app.hookObjects;
        this.hooks = hooks;
        this.timeout = app.sync().spec().timeout();
        this.log = app.mailbox.ask(() -> app.recorder.head().hooks());
    }

    /** A hook's Pod is done only when it has ended, though it is healthy while it runs. */
    static Health progressOf(JsonNode object) {
        Health health = HealthRules.evaluate(object);
        boolean running = ObjectKey.of(object).is("", "Pod")
                && !Set.of("Succeeded", "Failed").contains(Json.text(object, "status", "phase"));
        boolean suspended =
                object.path("spec").path("suspend").asBoolean(false) && health.state() == Health.State.HEALTHY;
        return running || suspended ? new Health(Health.State.PROGRESSING, health.message()) : health;
    }

    /** Whether the hooks of this render have yet to run to their end. A render without hooks is the empty string. */
    boolean areDue(String render) {
        return !log.render().equals(render) || (!render.isEmpty() && !log.finished());
    }

    /** Whether the render before was an install that never finished. */
    boolean isInstalling() {
        return log.install() && !log.finished();
    }

    /** Turns to a render, once no hook of an earlier one is at work: replacing that could break off a migration. */
    public Optional<DeployBlocked> begin(String render, boolean install, boolean retry) {
        if (log.render().equals(render)) {
            update(retry ? log.retrying() : log);
            return Optional.empty();
        }
        for (HookLog.Run run : log.runs().values()) {
            Instant deadline = run.started().plus(timeout);
            if (run.state() == HookLog.State.STARTED
                    && Instant.now().isBefore(deadline)
                    && objects.find(run).filter(HookRunner::isAtWork).isPresent()) {
                return Optional.of(DeployBlocked.waiting(
                        "Waiting for the hook " + run.key() + " of an earlier revision", deadline));
            }
        }
        update(render.isEmpty() ? log.begin(render, false).finish(List.of()) : log.begin(render, install));
        return Optional.empty();
    }

    Hook.Phase before() {
        return log.install() ? Hook.Phase.PRE_INSTALL : Hook.Phase.PRE_UPGRADE;
    }

    Hook.Phase after() {
        return log.install() ? Hook.Phase.POST_INSTALL : Hook.Phase.POST_UPGRADE;
    }

    /** The hooks of a phase that have not begun. */
    Stream<Hook> notBegun(Hook.Phase phase) {
        return items(phase).stream()
                .filter(item -> !log.runs().containsKey(item.id()))
                .map(Item::hook);
    }

    boolean haveSucceeded(Hook.Phase phase) {
        return items(phase).stream()
                .map(item -> log.runs().get(item.id()))
                .allMatch(run -> run != null && run.state() == HookLog.State.SUCCEEDED);
    }

    public Optional<DeployBlocked> run(Hook.Phase phase) {
        return run(phase, _ -> true);
    }

    /** Helm runs hooks one by one, and Argo CD those of one wave together. */
    Optional<DeployBlocked> run(Hook.Phase phase, Predicate<Hook> which) {
        Optional<DeployBlocked> halt = Optional.empty();
        Item last = null;
        for (Item item : items(phase)) {
            boolean together = last != null
                    && last.hook().argo()
                    && item.hook().argo()
                    && last.hook().order() == item.hook().order();
            if (halt.isPresent() && (!together || halt.get().outcome().isFalse())) {
                break;
            }
            if (which.test(item.hook())) {
                Optional<DeployBlocked> own = advance(item);
                halt = own.isPresent() && (halt.isEmpty() || own.get().outcome().isFalse()) ? own : halt;
                last = item;
            }
        }
        // Not before the phase is over: a hook's Job may need the service account that another hook made.
        if (halt.isEmpty()) {
            tidy(items(phase).stream().filter(item -> !item.hook().argo()));
        }
        return halt;
    }

    /** Carries out the delete policies once a deploy has failed for good. */
    public void abandon() {
        if (log.runs().values().stream().noneMatch(run -> run.state() == HookLog.State.STARTED)) {
            tidy(Stream.of(Hook.Phase.values()).flatMap(phase -> items(phase).stream()));
        }
    }

    void finish() {
        abandon();
        update(log.finish(hooks.stream()
                .filter(each -> !Collections.disjoint(
                        each.hook().phases(), Set.of(Hook.Phase.PRE_DELETE, Hook.Phase.POST_DELETE)))
                .map(DesiredState.HookTarget::manifest)
                .toList()));
        objects.stopWatching();
    }

    private List<Item> items(Hook.Phase phase) {
        Map<ObjectKey, Integer> twins = new HashMap<>();
        return hooks.stream()
                .filter(each -> each.hook().phases().contains(phase))
                .map(each -> new Item(
                        phase + " " + each.label() + " "
                                + twins.merge(each.manifest().key(), 1, Integer::sum),
                        each))
                .sorted(Comparator.comparingInt((Item item) -> item.hook().order())
                        .thenComparing(item -> Stage.of(item.target().manifest().key()))
                        .thenComparing(
                                item -> Hook.runs(item.target().manifest().key()))
                        .thenComparing(item -> item.target().manifest().key().name()))
                .toList();
    }

    private Optional<DeployBlocked> advance(Item item) {
        try {
            HookLog.Run run = log.runs().get(item.id());
            if (run == null) {
                return start(item);
            }
            return run.state() == HookLog.State.STARTED ? resume(item, run) : verdict(run);
        } catch (Refusal | ApiException e) {
            String why = app.redactor()
                    .text(
                            ApiErrors.explain(e, app.identity(), item.target().manifest()),
                            item.target().manifest());
            return Optional.of(
                    DeployBlocked.failed(Reason.HOOK_FAILED, "The hook " + item.target() + " cannot be run: " + why)
                            .retried());
        }
    }

    private Optional<DeployBlocked> start(Item item) {
        Manifest manifest = item.target().manifest();
        String token = Digests.of(List.of(app.sync().uid(), String.valueOf(log.serial()), item.id()))
                .substring(0, 8);
        ObjectKey key = manifest.key();
        String prefix = Json.text(manifest.tree(), "metadata", "generateName");
        // A name that follows from the run, and not one that the server draws, can be found again after a crash.
        String name = key.name().isEmpty() ? prefix.substring(0, Math.min(prefix.length(), 55)) + token : key.name();
        HookLog.Run run = new HookLog.Run(
                new ObjectKey(key.group(), key.kind(), key.namespace(), name),
                manifest.apiVersion(),
                token,
                Instant.now(),
                HookLog.State.STARTED,
                "",
                false);
        if (objects.isManaged(run)) {
            update(log.with(item.id(), run.ended(HookLog.State.SUCCEEDED, "").tidy()));
            return Optional.empty();
        }
        if (!objects.clear(run, item.hook())) {
            return Optional.of(DeployBlocked.waiting(
                    "Waiting for the last run of the hook " + run.key() + " to go",
                    Instant.now().plusSeconds(1)));
        }
        update(log.with(item.id(), run));
        app.recorder.save();
        return create(item, run);
    }

    private Optional<DeployBlocked> create(Item item, HookLog.Run run) {
        try {
            ObjectNode created = objects.create(run, item.target().manifest());
            app.did("HookStarted", run.key(), "Started the hook");
            return judge(item, run, created);
        } catch (ApiException e) {
            if (e.isRefusal()) {
                update(log.with(item.id(), null));
            }
            throw e;
        }
    }

    private Optional<DeployBlocked> resume(Item item, HookLog.Run run) {
        Optional<ObjectNode> live = objects.find(run);
        if (live.isPresent()) {
            return judge(item, run, live.get());
        }
        Optional<ObjectNode> last = objects.lastState(run);
        if (last.isPresent() && progressOf(last.get()).state() != Health.State.PROGRESSING) {
            return judge(item, run, last.get());
        }
        if (last.isPresent() || item.target().manifest().mentions("\"ttlSecondsAfterFinished\"")) {
            return end(item, run.ended(HookLog.State.FAILED, "it went before its result was seen"));
        }
        return create(item, run);
    }

    private Health claimHealth(JsonNode claim) {
        app.lookout.storageClasses.watch();
        return HealthRules.evaluate(claim, false, app.lookout.storageClasses::waitsForPods);
    }

    private Optional<DeployBlocked> judge(Item item, HookLog.Run run, ObjectNode object) {
        Health health =
                item.hook().argo() && VolumeClaims.isClaim(run.key()) ? claimHealth(object) : progressOf(object);
        if (health.state() == Health.State.HEALTHY
                || !(Hook.runs(run.key()) || item.hook().argo())) {
            return end(item, run.ended(HookLog.State.SUCCEEDED, ""));
        }
        if (health.state() == Health.State.DEGRADED) {
            return end(item, run.ended(HookLog.State.FAILED, app.redactor().text(health.message())));
        }
        Instant deadline = run.started().plus(timeout);
        return Optional.of(
                Instant.now().isBefore(deadline)
                        ? DeployBlocked.waiting("Waiting for the hook " + run.key(), deadline)
                        : DeployBlocked.failed(
                                Reason.HOOK_FAILED,
                                "The hook %s has not finished after %s. The deploy goes on if it does; to start it again, run %s"
                                        .formatted(
                                                run.key(),
                                                Durations.print(timeout),
                                                CommandHint.of(app.sync(), "sync", "--retry-hooks"))));
    }

    private Optional<DeployBlocked> end(Item item, HookLog.Run run) {
        update(log.with(item.id(), run));
        app.recorder.save();
        app.did(
                "HookEnded",
                run.key(),
                run.state() == HookLog.State.SUCCEEDED ? "The hook succeeded" : "The hook failed: " + run.message());
        return verdict(run);
    }

    private Optional<DeployBlocked> verdict(HookLog.Run run) {
        return run.state() == HookLog.State.SUCCEEDED
                ? Optional.empty()
                : Optional.of(DeployBlocked.failed(
                        Reason.HOOK_FAILED,
                        "The hook %s failed: %s. Push a fix, or run %s"
                                .formatted(
                                        run.key(),
                                        run.message(),
                                        CommandHint.of(app.sync(), "sync", "--retry-hooks"))));
    }

    private void tidy(Stream<Item> items) {
        for (Item item : items.toList()) {
            HookLog.Run run = log.runs().get(item.id());
            if (run != null
                    && !run.tidied()
                    && run.state() != HookLog.State.STARTED
                    && item.hook()
                            .cleanup()
                            .contains(
                                    run.state() == HookLog.State.SUCCEEDED
                                            ? Hook.Cleanup.ON_SUCCESS
                                            : Hook.Cleanup.ON_FAILURE)) {
                if (!objects.isManaged(run)) {
                    objects.delete(run);
                }
                update(log.with(item.id(), run.tidy()));
            }
        }
    }

    private static boolean isAtWork(ObjectNode object) {
        return object.path("status").path("ready").asInt(0) > 0
                || Json.text(object, "status", "phase").equals("Running");
    }

    private void update(HookLog next) {
        log = next;
        app.mailbox.call(() -> app.recorder.set(app.recorder.head().with(next)));
    }
}
