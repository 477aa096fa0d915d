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

    static void measure(BenchSandbox rig, Table table) {
        var site = new DeployedWorkload(rig, GIT_SYNCS * Workload.OBJECTS_IN_APP, ".");
        site.push();
        Parallel.forEach(
                IntStream.range(0, GIT_SYNCS).boxed().toList(),
                16,
                app -> rig.api.create(
                        DeployedWorkload.GIT_SYNCS, site.gitSync(Workload.appName(app), Workload.folderOf(app))));
        awaitAll(rig, site);
        site.awaitRecorded();
        BenchSandbox.pause(Footprint.STATUS_DUE);

        int downloads = site.repository.downloads();
        int pushes = site.repository.pushes();
        double renders = rig.sandbox.controller().metric(RENDERS);
        var live = new Samples();
        List<Request> requests = rig.requestsOf(() -> {
            live.add(site.change());
            awaitAll(rig, site);
            site.awaitRecorded();
        });
        List<Long> counts = List.of(
                (long) site.repository.downloads() - downloads,
                Math.round(rig.sandbox.controller().metric(RENDERS) - renders),
                BenchSandbox.writesIn(site.workload, requests),
                // One of them brought the change.
                (long) site.repository.pushes() - pushes - 1);
        table.check(
                "**1,000 GitSyncs of 4 objects, one folder changed**: fetches, renders, writes, pushes",
                counts.toString().replaceAll("[\\[\\]]", ""),
                "1, 1, 1, 1",
                counts.stream().allMatch(count -> count == 1));
        table.note("webhook to live", live);
        table.note("all requests, with each GitSync's new `appliedRevision`", "%,d".formatted(requests.size()));
        table.note("peak resident memory", rig.peakMebibytes() + " MiB");
    }

    private static void awaitAll(BenchSandbox rig, DeployedWorkload site) {
        boolean applied = Poll.until(() -> {
            rig.settle();
            return rig.api
                    .get(DeployedWorkload.GIT_SYNCS)
                    .path("items")
                    .valueStream()
                    .allMatch(
                            sync -> Json.text(sync, "status", "appliedRevision").equals(site.revision()));
        });
        if (!applied) {
            throw new IllegalStateException("Not every GitSync has applied " + site.revision());
        }
    }
}
