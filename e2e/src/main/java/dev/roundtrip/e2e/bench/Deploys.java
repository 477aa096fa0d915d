package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.bench.Baseline.Kind;
import dev.roundtrip.e2e.controlplane.AuditLog.Request;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Measures a first deploy of 1,000 objects and a change to one of them, alternating with the baselines on one cluster. */
final class Deploys {
    private static final int OBJECTS = 1000;
    private static final int ROUNDS = 7;

    /** kubectl and Flux are slow, so they run only in every third round. */
    private static final int PROGRAMS_EVERY = 3;

    static final int QUICK_RUNS = 15;

    /** Times, with the requests of the last run. */
    private static final class Runs {
        final Samples times = new Samples();
        List<Request> requests = List.of();

        void take(BenchSandbox bench, Supplier<Duration> run) {
            bench.settle();
            requests = bench.requestsOf(() -> times.add(run.get()));
        }

        @Override
        public String toString() {
            return "%s, %,d requests".formatted(times, requests.size());
        }
    }

    private Deploys() {}

    /** Pauses the controller manager, whose reactions to new objects would take most of the processor time. */
    static void measure(BenchSandbox bench, Table table) {
        bench.sandbox.cluster().withoutControllerManager(() -> compare(bench, table));
    }

    private static void compare(BenchSandbox bench, Table table) {
        // The API server's first requests are slower too.
        new Baseline(bench, Kind.FLOOR, OBJECTS).deploy();
        var cold = new Runs();
        var target = new DeployedWorkload(bench, OBJECTS, ".");
        cold.take(bench, target::deploy);

        Map<Kind, Runs> first = new EnumMap<>(Kind.class);
        Map<Kind, Runs> change = new EnumMap<>(Kind.class);
        var warm = new Runs();
        for (int round = 0; round < ROUNDS; round++) {
            // The floor runs just before Roundtrip, so that both find the machine and the cluster in the same state.
            for (Kind kind :
                    round % PROGRAMS_EVERY == 0 ? List.of(Kind.KUBECTL, Kind.FLUX, Kind.FLOOR) : List.of(Kind.FLOOR)) {
                var baseline = new Baseline(bench, kind, OBJECTS);
                first.computeIfAbsent(kind, _ -> new Runs()).take(bench, baseline::deploy);
                change.computeIfAbsent(kind, _ -> new Runs()).take(bench, baseline::change);
            }
            target = new DeployedWorkload(bench, OBJECTS, ".");
            warm.take(bench, target::deploy);
            target.awaitFirstPush();
        }
        table.note("**First deploy of 1,000 objects**, warm JVM", warm);
        table.note("in a JVM that has just started", cold);
        note(table, first);
        table.atMost("against the floor", warm.times.over(timesOf(first, Kind.FLOOR)), 1.5);
        table.atLeast("faster than Flux's engine", timesOf(first, Kind.FLUX).over(warm.times), 3);

        target.awaitRecorded();
        var one = new Runs();
        for (int run = 0; run < QUICK_RUNS; run++) {
            one.take(bench, target::change);
        }
        table.note("**One object changed among 1,000**, webhook to live", one);
        note(table, change);
        table.atLeast("faster than Flux's engine", timesOf(change, Kind.FLUX).over(one.times), 30);
        long writes = BenchSandbox.writesIn(target.workload, one.requests);
        table.check("writes to the app's objects", writes, "1", writes == 1);
    }

    /** The floor's requests are not in the audit log, so only its times are shown. */
    private static void note(Table table, Map<Kind, Runs> baselines) {
        baselines.forEach((kind, runs) -> table.note(kind.toString(), kind == Kind.FLOOR ? runs.times : runs));
    }

    private static Samples timesOf(Map<Kind, Runs> runs, Kind kind) {
        return runs.getOrDefault(kind, new Runs()).times;
    }
}
