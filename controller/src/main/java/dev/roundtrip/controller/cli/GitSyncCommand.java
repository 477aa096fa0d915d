package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Result;
import dev.roundtrip.controller.user.Waiting;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Parameters;

/** A command whose first argument names a GitSync. */
abstract class GitSyncCommand implements Callable<Integer> {
    final Invocation invocation;

    @Parameters(index = "0", paramLabel = "NAME", description = "The GitSync.")
    String name = "";

    GitSyncCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    Waiting waiting(Cluster cluster, Duration timeout) {
        return new Waiting(cluster, timeout, Waiting.GRACE, invocation.terminal()::progress);
    }

    /** Prints what came of the command, and gives its exit code. */
    int report(Result result) {
        invocation.terminal().message(result.message());
        result.warning().ifPresent(invocation.terminal()::warning);
        return 0;
    }
}
