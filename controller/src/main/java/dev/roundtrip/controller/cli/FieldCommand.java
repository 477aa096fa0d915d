package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command whose further arguments choose some of the GitSync's kept fields. */
abstract class FieldCommand extends GitSyncCommand {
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
            description = "A field and all below it, like .spec.replicas. Default: every field.")
    private FieldPath path = FieldPath.ROOT;

    @Mixin
    private final ObjectArgument objects = new ObjectArgument();

    FieldCommand(Invocation invocation) {
        super(invocation);
    }

    Optional<NamedObject> object(Cluster cluster, GitSync sync) {
        return Optional.ofNullable(object).map(text -> objects.resolve(text, cluster, sync));
    }

    FieldPath path() {
        return path;
    }
}
