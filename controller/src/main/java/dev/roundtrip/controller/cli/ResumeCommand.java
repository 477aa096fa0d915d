package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "resume",
        description = "Go on after suspend.",
        footer = {"", "Example:", "  roundtrip resume shop"})
final class ResumeCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    ResumeCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            cluster.patch(sync, Json.object().set("spec", Json.object().put("suspend", false)));
            invocation.terminal().line("GitSync " + sync.id() + " is resumed");
            return 0;
        }
    }
}
