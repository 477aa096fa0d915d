package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import picocli.CommandLine.Command;

@Command(
        name = "resume",
        description = "Go on after suspend or rollback.",
        footer = {"", "Example:", "  roundtrip resume shop"})
final class ResumeCommand extends GitSyncCommand {
    ResumeCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() {
        try (Cluster cluster = invocation.connect()) {
            invocation.terminal().line(new Switches(cluster, cluster.gitSync(name)).resume());
            return 0;
        }
    }
}
