package dev.roundtrip.controller.cli;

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
}
