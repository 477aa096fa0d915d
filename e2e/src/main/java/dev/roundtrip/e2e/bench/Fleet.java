package dev.roundtrip.e2e.bench;

import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.e2e.controlplane.AuditLog.Request;
import dev.roundtrip.e2e.process.Poll;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.stream.IntStream;

/** 1,000 GitSyncs in one repository, of which one has its folder changed. */
final class Fleet {
    private static final int GIT_SYNCS = 1000;
    private static final String RENDERS = "roundtrip_renders_total";

    private Fleet() {}

    static void measure(BenchSandbox bench, Table table) {
        var target = new DeployedWorkload(bench, GIT_SYNCS * Workload.OBJECTS_IN_APP, ".");
        target.push();
        Parallel.forEach(
                IntStream.range(0, GIT_SYNCS).boxed().toList(),
                16,
                app -> bench.api.create(
                        DeployedWorkload.GIT_SYNCS, target.gitSync(Workload.appName(app), Workload.folderOf(app))));
        awaitAll(bench, target);
        target.awaitRecorded();
        Poll.pause(Footprint.STATUS_DUE);

        int downloads = target.repository.downloads();
        int pushes = target.repository.pushes();
        double renders = bench.sandbox.controller().metric(RENDERS);
        var live = new Samples();
        List<Request> requests = bench.requestsOf(() -> {
            live.add(target.change());
            awaitAll(bench, target);
            target.awaitRecorded();
        });
        List<Long> counts = List.of(
                (long) target.repository.downloads() - downloads,
                Math.round(bench.sandbox.controller().metric(RENDERS) - renders),
                BenchSandbox.writesIn(target.workload, requests),
                // Do not count the push of the source commit.
                (long) target.repository.pushes() - pushes - 1);
        table.check(
                "**1,000 GitSyncs of 4 objects, one folder changed**: fetches, renders, writes, pushes",
                counts.toString().replaceAll("[\\[\\]]", ""),
                "1, 1, 1, 1",
                counts.stream().allMatch(count -> count == 1));
        table.note("webhook to live", live);
        table.note("all requests, with each GitSync's new `appliedRevision`", "%,d".formatted(requests.size()));
        table.note("peak resident memory", bench.peakMebibytes() + " MiB");
    }

    private static void awaitAll(BenchSandbox bench, DeployedWorkload target) {
        boolean applied = Poll.until(() -> {
            bench.settle();
            return bench.api
                    .get(DeployedWorkload.GIT_SYNCS)
                    .path("items")
                    .valueStream()
                    .allMatch(
                            sync -> Json.text(sync, "status", "appliedRevision").equals(target.revision()));
        });
        if (!applied) {
            throw new IllegalStateException("Not every GitSync has applied " + target.revision());
        }
    }
}
