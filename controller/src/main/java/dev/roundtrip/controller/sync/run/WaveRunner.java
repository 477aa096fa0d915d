package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.order.Hook;
import dev.roundtrip.controller.plan.order.Stage;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Takes a commit's changes through definitions, hooks and sync waves, as far as it can without waiting. */
final class WaveRunner {
    private final App app;
    private final DeployRun.Job job;
    private final DesiredState declaration;
    private final DeployProblems problems;
    private final Optional<HookRunner> hooks;

    /** @param hooks empty if there are none to run */
    WaveRunner(
            App app, DeployRun.Job job, DesiredState declaration, DeployProblems problems, Optional<HookRunner> hooks) {
        this.app = app;
        this.job = job;
        this.declaration = declaration;
        this.problems = problems;
        this.hooks = hooks;
    }

    /** Up to the last wave. Definitions go first whatever their wave, since hooks and every wave may need them. */
    Optional<DeployBlocked> write(StageApplier rollout, List<DesiredState.Target> changes) {
        NavigableMap<Integer, List<DesiredState.Target>> waves = new TreeMap<>();
        List<DesiredState.Target> definitions = new ArrayList<>();
        for (DesiredState.Target target : changes) {
            (Stage.of(target.key()) == Stage.DEFINITIONS
                            ? definitions
                            : waves.computeIfAbsent(target.wave(), _ -> new ArrayList<>()))
                    .add(target);
        }
        hooks.ifPresent(_ -> declaration.hooks.stream()
                .filter(each -> each.hook().phases().contains(Hook.Phase.SYNC))
                .forEach(each -> waves.putIfAbsent(each.hook().order(), List.of())));
        rollout.write(definitions);
        Optional<DeployBlocked> halt = canGoOn() ? hooks.flatMap(due -> due.run(due.before())) : Optional.empty();
        for (Map.Entry<Integer, List<DesiredState.Target>> wave : waves.entrySet()) {
            int number = wave.getKey();
            if (halt.isEmpty() && canGoOn()) {
                halt = awaitHealth("Wave " + number, target -> target.wave() < number);
            }
            if (halt.isEmpty() && canGoOn()) {
                rollout.write(wave.getValue());
            }
            if (halt.isEmpty() && canGoOn()) {
                halt = hooks.flatMap(due -> due.run(Hook.Phase.SYNC, hook -> hook.order() == number));
            }
        }
        return halt;
    }

    /** Argo CD's hooks wait until all is healthy. Helm's do not, unless it is told to wait. */
    Optional<DeployBlocked> conclude() {
        return hooks.filter(_ -> canGoOn()).flatMap(due -> {
            boolean patient = due.notBegun(due.after()).anyMatch(Hook::argo);
            Optional<DeployBlocked> halt = (patient
                            ? awaitHealth("The PostSync hook", _ -> true)
                            : Optional.<DeployBlocked>empty())
                    .or(() -> due.run(due.after()));
            if (halt.isEmpty()) {
                due.finish();
            }
            return halt;
        });
    }

    private boolean canGoOn() {
        return problems.refused.isEmpty() && !job.stopped().getAsBoolean();
    }

    private Optional<DeployBlocked> awaitHealth(String waiter, Predicate<DesiredState.Target> which) {
        // A CRD may need a later wave, such as its certificate's injector. Only objects of its kind wait for it.
        Supplier<List<ManagedObject>> unhealthy = () -> app.inventory.unhealthy.values().stream()
                .filter(object -> {
                    DesiredState.Target target = declaration.targets.get(object.key);
                    return target != null
                            && Stage.of(object.key) != Stage.DEFINITIONS
                            && which.test(target)
                            && !problems.has(object.key);
                })
                .toList();
        return app.mailbox.ask(() -> {
            List<ManagedObject> late = unhealthy.get();
            if (late.isEmpty()) {
                return Optional.empty();
            }
            Instant deadline = app.deployer.deadlineFor(waiter);
            List<ManagedObject> failed =
                    late.stream().filter(WaveRunner::isDegraded).toList();
            DeployBlocked halt = !failed.isEmpty()
                    ? DeployBlocked.failed(Reason.APPLY_FAILED, waiter + " is held up by " + causes(failed))
                    : Instant.now().isBefore(deadline)
                            ? DeployBlocked.waiting(
                                    waiter + " waits for "
                                            + Messages.some(
                                                    late.stream()
                                                            .map(object -> object.key)
                                                            .toList(),
                                                    ", "),
                                    deadline)
                            : DeployBlocked.failed(
                                    Reason.APPLY_FAILED,
                                    "%s has waited for %s, and goes on once this is healthy: %s"
                                            .formatted(
                                                    waiter,
                                                    Durations.print(
                                                            job.sync().spec().timeout()),
                                                    causes(late)));
            return Optional.of(halt.passableWhen(() -> {
                List<ManagedObject> now = unhealthy.get();
                return now.isEmpty() || now.stream().anyMatch(WaveRunner::isDegraded) == failed.isEmpty();
            }));
        });
    }

    private static boolean isDegraded(ManagedObject object) {
        return object.health != null && object.health.state() == Health.State.DEGRADED;
    }

    private static String causes(List<ManagedObject> objects) {
        return Messages.some(
                objects.stream()
                        .map(object -> object.key + ": "
                                + (object.health == null ? "does not exist" : object.health.message()))
                        .toList(),
                "; ");
    }
}
