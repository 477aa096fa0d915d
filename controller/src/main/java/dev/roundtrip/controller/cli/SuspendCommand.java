package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "suspend",
        description = "Stop applying and undoing. Recording goes on.",
        footer = {"", "Example:", "  roundtrip suspend shop"})
final class SuspendCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    SuspendCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        try (Cluster cluster = invocation.connect()) {
            invocation.terminal().line(new Switches(cluster, cluster.gitSync(name)).suspend());
            return 0;
        }
    }
}
