package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "suspend",
        description = "Stop applying and undoing. Recording goes on.",
        footer = {"", "Example:", "  roundtrip suspend shop"})
final class SuspendCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    SuspendCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            cluster.patch(sync, Json.object().set("spec", Json.object().put("suspend", true)));
            invocation.terminal().line("GitSync " + sync.id() + " is suspended");
            return 0;
        }
    }
}
