package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Markers;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sync",
        description = "Fetch and deploy now.",
        footer = {"", "Example:", "  roundtrip sync shop --wait --timeout 2m"})
final class SyncCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    @Option(names = "--wait", description = "Wait until it is ready, and fail if it cannot be.")
    private boolean wait;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait. Default: the GitSync's timeout.")
    private @Nullable Duration timeout;

    SyncCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            if (sync.spec().suspend()) {
                throw new Failure("GitSync " + sync.id() + " is suspended. Run roundtrip resume " + name + " first");
            }
            SyncRequest request = new SyncRequest(UUID.randomUUID().toString());
            cluster.annotate(sync, Markers.SYNC_REQUESTED, request.token());
            if (!wait) {
                invocation.terminal().line("GitSync " + sync.id() + " is asked to sync");
                return 0;
            }
            Duration patience = timeout == null ? sync.spec().timeout() : timeout;
            GitSync last = Cluster.poll(() -> cluster.gitSync(name), request::isOver, patience);
            invocation.terminal().line(request.report(last, patience));
            return 0;
        }
    }
}
