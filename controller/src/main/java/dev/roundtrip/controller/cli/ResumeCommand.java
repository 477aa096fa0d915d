package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "resume",
        description = "Go on after suspend or rollback.",
        footer = {"", "Example:", "  roundtrip resume shop"})
final class ResumeCommand extends GitSyncCommand {
    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the controller. Default: 1m.")
    private Duration timeout = Duration.ofMinutes(1);

    ResumeCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Cluster cluster = invocation.connect()) {
            return report(new Switches(cluster, cluster.gitSync(name), waiting(cluster, timeout)).resume());
        }
    }
}
