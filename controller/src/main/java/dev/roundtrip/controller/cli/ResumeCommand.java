package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.sync.Rollbacks;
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
            GitSync sync = cluster.gitSync(name);
            Rollbacks.resume(cluster.api(), sync);
            invocation
                    .terminal()
                    .line("GitSync " + sync.id() + " is resumed"
                            + sync.spec()
                                    .rollback()
                                    .map(pin -> ", and no longer pinned to " + pin)
                                    .orElse(""));
            return 0;
        }
    }
}
