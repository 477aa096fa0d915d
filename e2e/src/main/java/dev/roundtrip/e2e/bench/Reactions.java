package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.process.Poll;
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

    private final BenchSandbox bench;
    private final DeployedWorkload target;
    private int edits;

    private Reactions(BenchSandbox bench) {
        this.bench = bench;
        this.target = DeployedWorkload.recorded(bench, 1000);
    }

    static void measure(BenchSandbox bench, Table table) {
        var reactions = new Reactions(bench);

        reactions.undoing(table);
        reactions.recording(table);
        commandLine(bench, table);
    }

    private void undoing(Table table) {
        Workload other = bench.workload(Workload.OBJECTS_IN_APP);
        var applies = new Samples();
        var undos = new Samples();
        for (int run = 0; run < 2 * Deploys.QUICK_RUNS; run++) {
            Poll.pause(BETWEEN_EDITS);
            applies.add(Baseline.floor(bench, List.of(other.configMap(0, "r" + run))));
            undos.add(undo());
        }
        table.note("**A manual edit undone**, from sending the edit", undos);
        table.note("a single apply", applies);
        table.atMost("against a single apply", undos.over(applies), 10);
    }

    private Duration undo() {
        String name = Workload.appName(++edits);
        var edited = new AtomicBoolean();
        EventTime undone = EventTime.in(bench.api.watch(target.workload.configMaps(), name), object -> {
            boolean declared = Json.text(object, "data", "release").equals("0");
            return edited.getAndSet(edited.get() || !declared) && declared;
        });
        Poll.pause(BETWEEN_EDITS);
        return undone.after(
                () -> bench.api.patch(target.workload.configMaps() + "/" + name, "kubectl-edit", release("x")));
    }

    private void recording(Table table) {
        var recorded = new Samples();
        var pushes = new Samples();
        target.git.run("push", "--quiet", "origin", "main:other");
        for (int run = 0; run < SLOW_RUNS; run++) {
            // A fixed pause is not enough: a status commit pushed during it would delay the next push.
            target.awaitRecorded();
            String path = target.workload.configMaps() + "/" + Workload.appName(++edits);
            recorded.add(pushTo("state").after(() -> bench.api.patch(path, "an-operator", release("kept"))));
            bench.settle();
            Folders.write(target.clone.resolve("notes.txt"), UUID.randomUUID().toString());
            target.commit();
            pushes.add(pushTo("other").after(() -> target.git.run("push", "--quiet", "origin", "main:other")));
        }
        table.note("**An operator's change to pushed commit**", recorded);
        table.note("a bare `git push` of one file", pushes);
        table.atMost("against a bare push", recorded.over(pushes), 3);
    }

    private EventTime pushTo(String branch) {
        var event = new EventTime();
        target.repository.afterPush(pushed -> {
            if (pushed.ref().equals("refs/heads/" + branch)) {
                event.now();
            }
        });
        return event;
    }

    private static void commandLine(BenchSandbox bench, Table table) {
        Command roundtrip = bench.sandbox.roundtrip();
        Samples help = Samples.of(SLOW_RUNS, () -> Samples.time(() -> roundtrip.run("--help")));
        Samples get = Samples.of(SLOW_RUNS, () -> Samples.time(() -> roundtrip.run("get")));
        table.check("**`roundtrip --help`**", help, "600 ms", help.seconds() <= 0.6);
        table.check("**`roundtrip get`**", get, "1.5 s", get.seconds() <= 1.5);
    }

    static JsonNode release(String value) {
        return Json.object().set("data", Json.object().put("release", value));
    }
}
