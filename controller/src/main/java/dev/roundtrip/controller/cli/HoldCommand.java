package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.controller.user.Switches;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "hold",
        description = "Keep changes by hand on one object for a while.",
        footer = {
            "",
            "Examples:",
            "  roundtrip hold shop deployment/web --for 2h",
            "  roundtrip hold shop deployment/web --release"
        })
final class HoldCommand extends GitSyncCommand {
    @Parameters(index = "1", paramLabel = "OBJECT", description = ObjectArgument.HELP)
    private String object = "";

    @Mixin
    private final ObjectArgument objects = new ObjectArgument();

    @Option(names = "--for", paramLabel = "DURATION", description = "How long, like 30m or 2h.")
    private @Nullable Duration length;

    @Option(names = "--release", description = "End the hold now.")
    private boolean release;

    HoldCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() {
        if (release == (length != null) || (length != null && length.toSeconds() < 1)) {
            throw new Failure("give either --for with a second or more, like --for 2h, or --release");
        }
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            NamedObject target = objects.resolve(object, cluster, sync);
            invocation.terminal().line(new Switches(cluster, sync).hold(target, Optional.ofNullable(length)));
            return 0;
        }
    }
}
