package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.controller.api.Reason;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.Hook;
import dev.roundtrip.controller.plan.Stage;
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
final class Order {
    private final App app;
    private final Deploy.Job job;
    private final Declaration declaration;
    private final Problems problems;
    private final Optional<Hooks> hooks;

    /** @param hooks empty if there are none to run */
    Order(App app, Deploy.Job job, Declaration declaration, Problems problems, Optional<Hooks> hooks) {
        this.app = app;
        this.job = job;
        this.declaration = declaration;
        this.problems = problems;
        this.hooks = hooks;
    }

    /** Up to the last wave. Definitions go first whatever their wave, since hooks and every wave may need them. */
    Optional<Halt> write(Rollout rollout, List<Declaration.Target> changes) {
        NavigableMap<Integer, List<Declaration.Target>> waves = new TreeMap<>();
        List<Declaration.Target> definitions = new ArrayList<>();
        for (Declaration.Target target : changes) {
            (Stage.of(target.key()) == Stage.DEFINITIONS
                            ? definitions
                            : waves.computeIfAbsent(target.wave(), _ -> new ArrayList<>()))
                    .add(target);
        }
        hooks.ifPresent(_ -> declaration.hooks.stream()
                .filter(each -> each.hook().phases().contains(Hook.Phase.SYNC))
                .forEach(each -> waves.putIfAbsent(each.hook().order(), List.of())));
        rollout.write(definitions);
        Optional<Halt> halt = canGoOn() ? hooks.flatMap(due -> due.run(due.before())) : Optional.empty();
        for (Map.Entry<Integer, List<Declaration.Target>> wave : waves.entrySet()) {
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
    Optional<Halt> conclude() {
        return hooks.filter(_ -> canGoOn()).flatMap(due -> {
            boolean patient = due.notBegun(due.after()).anyMatch(Hook::argo);
            Optional<Halt> halt = (patient ? awaitHealth("The PostSync hook", _ -> true) : Optional.<Halt>empty())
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

    private Optional<Halt> awaitHealth(String waiter, Predicate<Declaration.Target> which) {
        // A CRD may need a later wave, such as its certificate's injector. Only objects of its kind wait for it.
        Supplier<List<Tracked>> unhealthy = () -> app.inventory.unhealthy.values().stream()
                .filter(object -> {
                    Declaration.Target target = declaration.targets.get(object.key);
                    return target != null
                            && Stage.of(object.key) != Stage.DEFINITIONS
                            && which.test(target)
                            && !problems.has(object.key);
                })
                .toList();
        return app.mailbox.ask(() -> {
            List<Tracked> late = unhealthy.get();
            if (late.isEmpty()) {
                return Optional.empty();
            }
            Instant deadline = app.deployer.deadlineFor(waiter);
            List<Tracked> failed = late.stream().filter(Order::isDegraded).toList();
            Halt halt = !failed.isEmpty()
                    ? Halt.failed(Reason.APPLY_FAILED, waiter + " is held up by " + causes(failed))
                    : Instant.now().isBefore(deadline)
                            ? Halt.waiting(
                                    waiter + " waits for "
                                            + Faults.some(
                                                    late.stream()
                                                            .map(object -> object.key)
                                                            .toList(),
                                                    ", "),
                                    deadline)
                            : Halt.failed(
                                    Reason.APPLY_FAILED,
                                    "%s has waited for %s, and goes on once this is healthy: %s"
                                            .formatted(
                                                    waiter,
                                                    Durations.print(
                                                            job.sync().spec().timeout()),
                                                    causes(late)));
            return Optional.of(halt.passableWhen(() -> {
                List<Tracked> now = unhealthy.get();
                return now.isEmpty() || now.stream().anyMatch(Order::isDegraded) == failed.isEmpty();
            }));
        });
    }

    private static boolean isDegraded(Tracked object) {
        return object.health != null && object.health.state() == Health.State.DEGRADED;
    }

    private static String causes(List<Tracked> objects) {
        return Faults.some(
                objects.stream()
                        .map(object -> object.key + ": "
                                + (object.health == null ? "does not exist" : object.health.message()))
                        .toList(),
                "; ");
    }
}
