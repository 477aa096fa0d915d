package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncStatus;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "get",
        description = "List GitSyncs.",
        footer = {"", "Examples:", "  roundtrip get -A", "  roundtrip get shop -o yaml"})
final class GetCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Only this GitSync.")
    private @Nullable String name;

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "In every namespace.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "json or yaml. Default: a table.")
    private @Nullable Output output;

    GetCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        List<ObjectNode> found = find();
        Terminal terminal = invocation.terminal();
        if (output != null) {
            found.forEach(object -> FieldPath.of("metadata", "managedFields").remove(object));
            output.print(terminal, name != null && !all ? found.getFirst() : Output.list(found));
        } else if (found.isEmpty()) {
            terminal.notice("no GitSyncs in " + (all ? "any namespace" : "namespace " + invocation.namespace())
                    + ". Make one with roundtrip create");
        } else {
            Table table = new Table(
                    shown("NAMESPACE", "NAME", "READY", "REASON", "REVISION", "OBJECTS", "KEPT", "AGE", "MESSAGE"));
            Instant now = Instant.now();
            found.forEach(object -> table.row(row(object, now)));
            table.print(terminal);
        }
        return 0;
    }

    private List<ObjectNode> find() {
        try (Cluster cluster = invocation.connect()) {
            if (name != null && !all) {
                return List.of(cluster.gitSyncJson(name));
            }
            List<ObjectNode> found = cluster.gitSyncs(all).stream()
                    .filter(object ->
                            name == null || name.equals(ObjectKey.of(object).name()))
                    .toList();
            if (name != null && found.isEmpty()) {
                throw new Failure("no GitSync " + name + " in any namespace. List them with roundtrip get -A");
            }
            return found;
        }
    }

    private List<String> row(JsonNode object, Instant now) {
        GitSync sync = GitSync.read(object);
        GitSyncStatus status = sync.status();
        Optional<Condition> ready = status.condition(ConditionType.READY);
        Instant created = Instant.parse(Json.text(object, "metadata", "creationTimestamp"));
        return shown(
                sync.namespace(),
                sync.name(),
                ready.map(Condition::status).orElse(Condition.Status.UNKNOWN).toString(),
                ready.map(Condition::reason).orElse(""),
                Brief.revision(status.appliedRevision())
                        + (sync.spec().rollback().isPresent() ? " (pinned)" : ""),
                String.valueOf(status.objects()),
                String.valueOf(status.keptFields()),
                Brief.age(Duration.between(created, now)),
                ready.map(Condition::message).orElse("No controller has seen it. Is roundtrip run running?"));
    }

    /** The first column, the namespace, is shown only with {@code -A}. */
    private List<String> shown(String... cells) {
        return List.of(cells).subList(all ? 0 : 1, cells.length);
    }
}
