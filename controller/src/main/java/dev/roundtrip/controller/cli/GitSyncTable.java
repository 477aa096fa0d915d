package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncStatus;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The table of {@code get}. A GitSync gets a further row only when more than its age has changed. */
final class GitSyncTable {
    private static final List<String> HEADINGS =
            List.of("NAMESPACE", "NAME", "READY", "REASON", "REVISION", "OBJECTS", "KEPT", "AGE", "MESSAGE");

    private final boolean withNamespace;
    private final Table table;
    private final Map<ObjectKey, List<String>> last = new HashMap<>();

    GitSyncTable(boolean withNamespace) {
        this.withNamespace = withNamespace;
        this.table = new Table(shown(HEADINGS));
    }

    void add(JsonNode object) {
        GitSync sync = GitSync.read(object);
        GitSyncStatus status = sync.status();
        Optional<Condition> ready = status.condition(ConditionType.READY);
        List<String> cells = List.of(
                sync.namespace(),
                sync.name(),
                ready.map(Condition::status).orElse(Condition.Status.UNKNOWN).toString(),
                ready.map(Condition::reason).orElse(""),
                Revision.shortId(status.appliedRevision())
                        + (sync.spec().rollback().isPresent() ? " (pinned)" : ""),
                String.valueOf(status.objects()),
                String.valueOf(status.keptFields()),
                ready.map(Condition::message).orElse("No controller has seen it yet"));
        if (!cells.equals(last.put(ObjectKey.of(object), cells))) {
            Instant created = Instant.parse(Json.text(object, "metadata", "creationTimestamp"));
            List<String> row = new ArrayList<>(cells);
            row.add(HEADINGS.indexOf("AGE"), Brief.age(Duration.between(created, Instant.now())));
            table.row(shown(row));
        }
    }

    void addDeleted(ObjectKey key) {
        last.remove(key);
        table.row(shown(List.of(key.namespace(), key.name(), "", "Deleted", "", "", "", "", "")));
    }

    void print(Terminal terminal) {
        table.print(terminal);
    }

    private List<String> shown(List<String> cells) {
        return cells.subList(withNamespace ? 0 : 1, cells.size());
    }
}
