package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "resume",
        description = "Go on after suspend or rollback.",
        footer = {"", "Example:", "  roundtrip resume shop"})
final class ResumeCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    ResumeCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        try (Cluster cluster = invocation.connect()) {
            invocation.terminal().line(new Switches(cluster, cluster.gitSync(name)).resume());
            return 0;
        }
    }
}
