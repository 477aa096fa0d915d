package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "suspend",
        description = "Stop applying and undoing. Recording goes on.",
        footer = {"", "Example:", "  roundtrip suspend shop"})
final class SuspendCommand extends GitSyncCommand {
    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the controller. Default: 1m.")
    private Duration timeout = Duration.ofMinutes(1);

    SuspendCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Cluster cluster = invocation.connect()) {
            return report(new Switches(cluster, cluster.gitSync(name), waiting(cluster, timeout)).suspend());
        }
    }
}
