package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;

/** One change among 1,000 objects through Kustomize and through Helm, beside the time that those programs take alone. */
final class Renderers {
    private static final int RUNS = 5;

    private Renderers() {}

    static void measure(BenchSandbox bench, Table table) {
        var kustomized = new DeployedWorkload(bench, 1000, ".");
        kustomized.workload.kustomize(kustomized.clone);
        compare(table, "Kustomize", kustomized, Command.of("kustomize", "build"));

        var chart = new DeployedWorkload(bench, 1000, "templates");
        Folders.write(chart.clone.resolve("Chart.yaml"), "{apiVersion: v2, name: bench, version: 1.0.0}\n");
        Folders.write(chart.clone.resolve(".helmignore"), ".git/\n");
        compare(table, "Helm", chart, Command.of("helm", "template"));
    }

    private static void compare(Table table, String name, DeployedWorkload target, Command program) {
        target.deploy();
        target.awaitFirstPush();
        Samples alone = Samples.of(RUNS, () -> Samples.time(() -> program.run(target.clone.toString())));
        table.note("**One change among 1,000 through " + name + "**", Samples.of(RUNS, target::change));
        table.note("`" + String.join(" ", program.words()) + "` alone", alone);
    }
}
