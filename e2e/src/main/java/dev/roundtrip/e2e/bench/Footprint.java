package dev.roundtrip.e2e.bench;

import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.e2e.process.Poll;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** What the controller costs with many objects, at rest, and beside many objects that are not its own. */
final class Footprint {
    private static final int BYSTANDERS = 50_000;

    /** Status that changes while a deploy settles is recorded within a minute. */
    static final Duration STATUS_DUE = Duration.ofSeconds(61);

    private Footprint() {}

    /** One controller takes on 2,000 objects, then 10,000 more in one GitSync. */
    static void scale(BenchSandbox bench, Table table) {
        DeployedWorkload.recorded(bench, 1000);
        DeployedWorkload small = DeployedWorkload.recorded(bench, 1000);
        Samples few = Samples.of(Deploys.QUICK_RUNS, small::change);
        peak(bench, table, 2000, 256);

        DeployedWorkload large = DeployedWorkload.recorded(bench, 10_000);
        Samples many = Samples.of(Deploys.QUICK_RUNS, large::change);
        table.note("**One object changed among 10,000**", many);
        table.note("among 1,000, in the same controller", few);
        table.atMost("against 1,000", many.over(few), 2);
    }

    static void capacity(BenchSandbox bench, Table table) {
        DeployedWorkload.recorded(bench, 1000);
        DeployedWorkload.recorded(bench, 1000);
        Samples.of(Deploys.QUICK_RUNS, DeployedWorkload.recorded(bench, 10_000)::change);
        DeployedWorkload.recorded(bench, 8000);
        peak(bench, table, 20_000, 512);
    }

    static void idle(BenchSandbox bench, Table table) {
        Duration idle = Duration.ofMinutes(10);
        DeployedWorkload target = DeployedWorkload.recorded(bench, 2000);
        Poll.pause(STATUS_DUE);
        int commits = target.stateCommits();
        long writes = BenchSandbox.writesIn(target.workload, bench.requestsOf(() -> {
            table.note(
                    "**A restart** with 2,000 objects and an empty data folder, until ready",
                    Samples.of(1, () -> Samples.time(bench.sandbox.controller()::restart)));
            target.awaitRecorded();
            Duration before = bench.cpu();
            Poll.pause(idle);
            double share = 100.0 * bench.cpu().minus(before).toMillis() / idle.toMillis();
            table.check(
                    "CPU over %d idle minutes".formatted(idle.toMinutes()),
                    String.format(Locale.ROOT, "%.2f%% of a core", share),
                    "under 1%",
                    share < 1);
        }));
        int made = target.stateCommits() - commits;
        table.check("writes to the app's objects, and commits", writes + " and " + made, "0 and 0", writes + made == 0);
    }

    /** The unmanaged objects are in the watched namespaces, which is the worst case. */
    static void bystanders(BenchSandbox bench, Table table) {
        DeployedWorkload target = DeployedWorkload.recorded(bench, 2000);
        long alone = peakAfterRestart(bench, target);
        Parallel.forEach(IntStream.range(0, BYSTANDERS).boxed().toList(), 16, number -> {
            ObjectNode object = (ObjectNode) target.workload.configMap(number, "0");
            object.putObject("metadata").put("name", "other-" + number);
            if (number % 2 == 0) {
                bench.api.create(target.workload.configMaps(), object);
            } else {
                object.put("kind", "Secret").set("stringData", object.remove("data"));
                bench.api.create(DeployedWorkload.SECRETS, object);
            }
        });
        long watching = bench.peakMebibytes();
        long listing = peakAfterRestart(bench, target);
        long growth = 100 * Math.max(watching, listing) / alone - 100;
        table.check(
                "**50,000 unmanaged ConfigMaps and Secrets** beside 2,000 objects",
                "%d MiB without, %d as they are made, %d after a restart: %+d%%"
                        .formatted(alone, watching, listing, growth),
                "under 10% more",
                growth < 10);
    }

    private static long peakAfterRestart(BenchSandbox bench, DeployedWorkload target) {
        bench.sandbox.controller().restart();
        target.change();
        target.awaitRecorded();
        return bench.peakMebibytes();
    }

    private static void peak(BenchSandbox bench, Table table, int objects, int limit) {
        long peak = bench.peakMebibytes();
        table.check(
                "**Peak resident memory at %,d objects**".formatted(objects),
                peak + " MiB",
                limit + " MiB",
                peak <= limit);
    }
}
