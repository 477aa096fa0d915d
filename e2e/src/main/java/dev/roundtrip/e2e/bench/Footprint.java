package dev.roundtrip.e2e.bench;

import dev.roundtrip.controller.concurrent.Parallel;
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
    static void scale(BenchSandbox rig, Table table) {
        deployed(rig, 1000);
        DeployedWorkload small = deployed(rig, 1000);
        Samples few = Samples.of(Deploys.QUICK_RUNS, small::change);
        peak(rig, table, 2000, 256);

        DeployedWorkload large = deployed(rig, 10_000);
        Samples many = Samples.of(Deploys.QUICK_RUNS, large::change);
        table.note("**One object changed among 10,000**", many);
        table.note("among 1,000, in the same controller", few);
        table.atMost("against 1,000", many.over(few), 2);
    }

    static void capacity(BenchSandbox rig, Table table) {
        deployed(rig, 1000);
        deployed(rig, 1000);
        Samples.of(Deploys.QUICK_RUNS, deployed(rig, 10_000)::change);
        deployed(rig, 8000);
        peak(rig, table, 20_000, 512);
    }

    static void idle(BenchSandbox rig, Table table) {
        Duration idle = Duration.ofMinutes(10);
        DeployedWorkload site = deployed(rig, 2000);
        BenchSandbox.pause(STATUS_DUE);
        int commits = site.stateCommits();
        long writes = BenchSandbox.writesIn(site.workload, rig.requestsOf(() -> {
            table.note(
                    "**A restart** with 2,000 objects and an empty data folder, until ready",
                    Samples.of(1, () -> Samples.time(rig.sandbox.controller()::restart)));
            site.awaitRecorded();
            Duration before = rig.cpu();
            BenchSandbox.pause(idle);
            double share = 100.0 * rig.cpu().minus(before).toMillis() / idle.toMillis();
            table.check(
                    "CPU over %d idle minutes".formatted(idle.toMinutes()),
                    String.format(Locale.ROOT, "%.2f%% of a core", share),
                    "under 1%",
                    share < 1);
        }));
        int made = site.stateCommits() - commits;
        table.check("writes to the app's objects, and commits", writes + " and " + made, "0 and 0", writes + made == 0);
    }

    /** They share the namespaces that are watched, which is the worst place for them. */
    static void bystanders(BenchSandbox rig, Table table) {
        DeployedWorkload site = deployed(rig, 2000);
        long alone = peakAfterRestart(rig, site);
        Parallel.forEach(IntStream.range(0, BYSTANDERS).boxed().toList(), 16, number -> {
            ObjectNode object = (ObjectNode) site.workload.configMap(number, "0");
            object.putObject("metadata").put("name", "other-" + number);
            if (number % 2 == 0) {
                rig.api.create(site.workload.configMaps(), object);
            } else {
                object.put("kind", "Secret").set("stringData", object.remove("data"));
                rig.api.create(DeployedWorkload.SECRETS, object);
            }
        });
        long watching = rig.peakMebibytes();
        long listing = peakAfterRestart(rig, site);
        long growth = 100 * Math.max(watching, listing) / alone - 100;
        table.check(
                "**50,000 unmanaged ConfigMaps and Secrets** beside 2,000 objects",
                "%d MiB without, %d as they are made, %d after a restart: %+d%%"
                        .formatted(alone, watching, listing, growth),
                "under 10% more",
                growth < 10);
    }

    private static long peakAfterRestart(BenchSandbox rig, DeployedWorkload site) {
        rig.sandbox.controller().restart();
        site.change();
        site.awaitRecorded();
        return rig.peakMebibytes();
    }

    private static DeployedWorkload deployed(BenchSandbox rig, int objects) {
        var site = new DeployedWorkload(rig, objects, ".");
        site.deploy();
        site.awaitRecorded();
        return site;
    }

    private static void peak(BenchSandbox rig, Table table, int objects, int limit) {
        long peak = rig.peakMebibytes();
        table.check(
                "**Peak resident memory at %,d objects**".formatted(objects),
                peak + " MiB",
                limit + " MiB",
                peak <= limit);
    }
}
