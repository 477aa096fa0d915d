package dev.roundtrip.controller.cli.command;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.NamedObject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command whose second argument may narrow it to one of the GitSync's objects. */
abstract class ObjectCommand extends GitSyncCommand {
    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "OBJECT",
            description = ObjectArgument.HELP + " Default: every object.")
    @Nullable
    String object;

    @Mixin
    private final ObjectArgument objects = new ObjectArgument();

    ObjectCommand(Invocation invocation) {
        super(invocation);
    }

    Optional<NamedObject> object(ClusterClient cluster, GitSync sync) {
        return Optional.ofNullable(object).map(text -> objects.resolve(text, cluster, sync));
    }
}
