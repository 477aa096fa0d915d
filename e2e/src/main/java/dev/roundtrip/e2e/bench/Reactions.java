package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import tools.jackson.databind.JsonNode;

/** How soon a change in the cluster is undone or recorded, among 1,000 objects, and how soon the command line answers. */
final class Reactions {
    private static final int SLOW_RUNS = 5;
    private static final Duration BETWEEN_EDITS = Duration.ofMillis(300);

    private final BenchSandbox rig;
    private final DeployedWorkload site;
    private int edits;

    private Reactions(BenchSandbox rig) {
        this.rig = rig;
        this.site = new DeployedWorkload(rig, 1000, ".");
    }

    static void measure(BenchSandbox rig, Table table) {
        var reactions = new Reactions(rig);
        reactions.site.deploy();
        reactions.site.awaitRecorded();
        reactions.undoing(table);
        reactions.recording(table);
        commandLine(rig, table);
    }

    private void undoing(Table table) {
        Workload other = rig.workload(Workload.OBJECTS_IN_APP);
        var applies = new Samples();
        var undos = new Samples();
        for (int run = 0; run < 2 * Deploys.QUICK_RUNS; run++) {
            BenchSandbox.pause(BETWEEN_EDITS);
            applies.add(Baseline.floor(rig, List.of(other.configMap(0, "r" + run))));
            undos.add(undo());
        }
        table.note("**A manual edit undone**, from sending the edit", undos);
        table.note("a single apply", applies);
        table.atMost("against a single apply", undos.over(applies), 10);
    }

    private Duration undo() {
        String name = Workload.appName(++edits);
        var edited = new AtomicBoolean();
        EventTime undone = EventTime.in(rig.api.watch(site.workload.configMaps(), name), object -> {
            boolean declared = Json.text(object, "data", "release").equals("0");
            return edited.getAndSet(edited.get() || !declared) && declared;
        });
        BenchSandbox.pause(BETWEEN_EDITS);
        return undone.after(() -> rig.api.patch(site.workload.configMaps() + "/" + name, "kubectl-edit", release("x")));
    }

    private void recording(Table table) {
        var recorded = new Samples();
        var pushes = new Samples();
        site.git.run("push", "--quiet", "origin", "main:other");
        for (int run = 0; run < SLOW_RUNS; run++) {
            // A fixed pause would not do: a status commit may fall into it, and the next push would wait its turn.
            site.awaitRecorded();
            String path = site.workload.configMaps() + "/" + Workload.appName(++edits);
            recorded.add(pushTo("state").after(() -> rig.api.patch(path, "an-operator", release("kept"))));
            rig.settle();
            Folders.write(site.clone.resolve("notes.txt"), UUID.randomUUID().toString());
            site.commit();
            pushes.add(pushTo("other").after(() -> site.git.run("push", "--quiet", "origin", "main:other")));
        }
        table.note("**An operator's change to pushed commit**", recorded);
        table.note("a bare `git push` of one file", pushes);
        table.atMost("against a bare push", recorded.over(pushes), 3);
    }

    private EventTime pushTo(String branch) {
        var arrival = new EventTime();
        site.repository.afterPush(pushed -> {
            if (pushed.ref().equals("refs/heads/" + branch)) {
                arrival.now();
            }
        });
        return arrival;
    }

    private static void commandLine(BenchSandbox rig, Table table) {
        Command roundtrip = rig.sandbox.roundtrip();
        Samples help = Samples.of(SLOW_RUNS, () -> Samples.time(() -> roundtrip.run("--help")));
        Samples get = Samples.of(SLOW_RUNS, () -> Samples.time(() -> roundtrip.run("get")));
        table.check("**`roundtrip --help`**", help, "600 ms", help.seconds() <= 0.6);
        table.check("**`roundtrip get`**", get, "1.5 s", get.seconds() <= 1.5);
    }

    static JsonNode release(String value) {
        return Json.object().set("data", Json.object().put("release", value));
    }
}
