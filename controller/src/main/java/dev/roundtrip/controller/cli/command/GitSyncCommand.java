package dev.roundtrip.controller.cli.command;

import dev.roundtrip.controller.user.ActionResult;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.ControllerWaiter;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Parameters;

/** A command whose first argument names a GitSync. */
public abstract class GitSyncCommand implements Callable<Integer> {
    public final Invocation invocation;

    @Parameters(index = "0", paramLabel = "NAME", description = "The GitSync.")
    public String name = "";

    public GitSyncCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    public ControllerWaiter waiting(ClusterClient cluster, Duration timeout) {
        return new ControllerWaiter(cluster, timeout, ControllerWaiter.GRACE, invocation.terminal()::progress);
    }

    /** Prints what came of the command, and gives its exit code. */
    public int report(ActionResult result) {
        invocation.terminal().message(result.message());
        result.warning().ifPresent(invocation.terminal()::warning);
        return 0;
    }
}
