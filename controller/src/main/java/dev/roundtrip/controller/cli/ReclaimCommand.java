package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.controller.user.Reclaiming;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reclaim",
        description = "Let Git win once over kept fields.",
        footer = {"", "Example:", "  roundtrip reclaim shop deployment/web .spec.replicas"})
final class ReclaimCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "OBJECT",
            description = ObjectArgument.HELP + " Default: every object.")
    private @Nullable String object;

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "PATH",
            description = "A field and all below it. Default: every field.")
    private FieldPath path = FieldPath.ROOT;

    @Mixin
    private final ObjectArgument objects = new ObjectArgument();

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the controller. Default: 30s.")
    private Duration timeout = Duration.ofSeconds(30);

    ReclaimCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        invocation.terminal().progress("Waiting for the controller");
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            Optional<NamedObject> target =
                    Optional.ofNullable(object).map(text -> objects.resolve(text, cluster, sync));
            invocation.terminal().line(new Reclaiming(cluster, sync).reclaim(target, path, timeout));
            return 0;
        }
    }
}
