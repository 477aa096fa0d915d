package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import picocli.CommandLine.Command;

@Command(
        name = "suspend",
        description = "Stop applying and undoing. Recording goes on.",
        footer = {"", "Example:", "  roundtrip suspend shop"})
final class SuspendCommand extends GitSyncCommand {
    SuspendCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() {
        try (Cluster cluster = invocation.connect()) {
            invocation.terminal().line(new Switches(cluster, cluster.gitSync(name)).suspend());
            return 0;
        }
    }
}
