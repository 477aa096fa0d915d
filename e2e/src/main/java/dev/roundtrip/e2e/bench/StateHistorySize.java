package dev.roundtrip.e2e.bench;

import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.e2e.process.Command;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * The state repository after 100,000 commits, each an operator's change to one of 1,000 objects. Each object has two managers
 * of its own, which take turns, so that no commits fold.
 */
final class StateHistorySize {
    private static final int COMMITS = 100_000;
    private static final int APPS = 250;

    /** Keeps the number of queued commits below the queue's limit. */
    private static final int ROUNDS_AHEAD = 12;

    private StateHistorySize() {}

    static void measure(BenchSandbox bench, Table table) {
        bench.sandbox.controller().restartWith("--push-interval=1s");
        var target = DeployedWorkload.recorded(bench, APPS * Workload.OBJECTS_IN_APP);
        for (int round = 0; target.stateCommits() < COMMITS; round++) {
            String operator = "operator-" + round % 2 + "-";
            String value = "v" + round;
            Parallel.forEach(
                    IntStream.range(0, APPS).mapToObj(Workload::appName).toList(),
                    8,
                    name -> bench.api.patch(
                            target.workload.configMaps() + "/" + name, operator + name, Reactions.release(value)));
            if (round % ROUNDS_AHEAD == 0) {
                bench.settle();
            }
        }
        target.awaitRecorded();
        String pushed = size(target.repository.path());
        target.hosted().run("gc", "--quiet");
        table.note(
                "**The state repository after %,d commits**".formatted(target.stateCommits()),
                "%s packed by `git gc`, %s as pushed".formatted(size(target.repository.path()), pushed));
        table.note(
                "the controller's data folder", size(bench.sandbox.controller().dataFolder()));
    }

    private static String size(Path folder) {
        return Command.of("du", "-sm", "--apparent-size").run(folder.toString()).split("\\s", 2)[0] + " MiB";
    }
}
