package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "hold",
        description = "Keep changes by hand on one object for a while.",
        footer = {
            "",
            "Examples:",
            "  roundtrip hold shop deployment/web --for 2h",
            "  roundtrip hold shop deployment/web --release"
        })
final class HoldCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    @Parameters(index = "1", paramLabel = "OBJECT", description = ObjectArgument.HELP)
    private String object = "";

    @Mixin
    private final ObjectArgument objects = new ObjectArgument();

    @Option(names = "--for", paramLabel = "DURATION", description = "How long, like 30m or 2h.")
    private @Nullable Duration length;

    @Option(names = "--release", description = "End the hold now.")
    private boolean release;

    HoldCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        if (release == (length != null) || (length != null && length.toSeconds() < 1)) {
            throw new Failure("give either --for with a second or more, like --for 2h, or --release");
        }
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            ObjectArgument.Resolved target = objects.resolve(object, cluster, sync);
            JsonNode metadata = cluster.api()
                    .find(target.path())
                    .orElseThrow(target::missing)
                    .path("metadata");
            String owner = Json.text(metadata, "annotations", Markers.SYNC);
            if (!owner.equals(sync.id())) {
                throw new Failure(target.key() + " is not managed by GitSync " + sync.id()
                        + (owner.isEmpty()
                                ? ". See its objects with roundtrip status " + name
                                : " but by " + owner + ". Name that one"));
            }
            String until = length == null
                    ? null
                    : Instant.now().plus(length).truncatedTo(ChronoUnit.SECONDS).toString();
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("uid", Json.text(metadata, "uid"))
                    .putObject("annotations")
                    .put(Markers.HOLD_UNTIL, until);
            cluster.api().mergePatch(target.path() + "?fieldManager=" + Markers.HOLD_MANAGER, patch);
            invocation.terminal().line(target.key() + (until == null ? " is released" : " is held until " + until));
            return 0;
        }
    }
}
