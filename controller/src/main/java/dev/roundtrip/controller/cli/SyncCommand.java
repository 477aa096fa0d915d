package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Switches;
import dev.roundtrip.controller.user.SyncRequest;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sync",
        description = "Fetch and deploy now.",
        footer = {
            "",
            "Examples:",
            "  roundtrip sync shop --wait --timeout 2m",
            "  roundtrip sync shop --chart-version 2.1.0"
        })
final class SyncCommand extends GitSyncCommand {
    @Option(names = "--wait", description = "Wait until it is ready, and fail if it cannot be.")
    private boolean wait;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait. Default: the GitSync's timeout.")
    private @Nullable Duration timeout;

    @Option(
            names = "--chart-version",
            paramLabel = "VERSION",
            description = "Accept the previewed version of the chart, and wait until it is applied.")
    private @Nullable String chartVersion;

    @Option(names = "--retry-hooks", description = "Run a hook that has failed again.")
    private boolean retryHooks;

    SyncCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            SyncToken token = new Switches(cluster, sync).requestSync(Optional.ofNullable(chartVersion), retryHooks);
            if (!wait && chartVersion == null) {
                invocation.terminal().line("GitSync " + sync.id() + " is asked to sync");
                return 0;
            }
            Duration patience = timeout == null ? sync.spec().timeout() : timeout;
            SyncRequest request = new SyncRequest(token, wait);
            GitSync last = Cluster.poll(() -> read(cluster, request), request::isOver, patience);
            invocation.terminal().line(request.report(last, patience));
            return 0;
        }
    }

    private GitSync read(Cluster cluster, SyncRequest request) {
        GitSync sync = cluster.gitSync(name);
        invocation.terminal().progress(request.progress(sync).orElse("Waiting for the controller"));
        return sync;
    }
}
