package dev.roundtrip.controller.plan.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.plan.Tables;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.KnownHolds;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.read.BadRecordException;
import dev.roundtrip.writeback.read.FolderRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ObjectRestoreTest {
    private static final PlanContext CONTEXT =
            new PlanContext(new FieldManagers(List.of()), List.of(), null, false, Instant.EPOCH, KnownHolds.NONE);

    @TempDir
    Path scratch;

    @TestFactory
    Stream<DynamicTest> restoration() {
        return Tables.of("restoration.yaml", row -> {
            Manifest git = named(row, row.path("git"));
            FolderRecord record = record(row, git.key());
            if (row.has("waits")) {
                assertThatThrownBy(() -> ObjectRestore.of(record, git.key()))
                        .isInstanceOf(BadRecordException.class)
                        .hasMessageContainingAll(
                                Tables.strings(row.path("waits")).toArray(String[]::new));
                return;
            }
            ObjectRestore restoration = ObjectRestore.of(record, git.key()).orElseThrow();
            ObjectState state = restoration.predecessor(git, CONTEXT);

            assertThat(Manifest.of(ObjectPlanner.createBody(state, git, CONTEXT))
                            .tree())
                    .isEqualTo(named(row, row.path("created")).tree());
            assertThat(state.kept().stream()
                            .filter(KeptField::conflict)
                            .map(kept -> kept.path().toString()))
                    .isEqualTo(Tables.strings(row.path("conflicts")));
            assertThat(restoration.children())
                    .<JsonNode>map(Manifest::tree)
                    .isEqualTo(row.path("first").valueStream().toList());
        });
    }

    private FolderRecord record(JsonNode row, ObjectKey key) {
        try {
            Path root = Files.createTempDirectory(scratch, "state");
            Files.writeString(root.resolve(".roundtrip.yaml"), "format: 1");
            write(
                    root,
                    "desired",
                    key,
                    named(row, row.has("desired") ? row.path("desired") : row.path("git"))
                            .tree());
            write(
                    root,
                    "live",
                    key,
                    row.path("live").isObject() ? named(row, row.path("live")).tree() : row.path("live"));
            write(root, "changes", key, row.path("changes"));
            write(root, "status", key, row.path("status"));
            for (JsonNode other : row.path("others")) {
                write(root, "live", ObjectKey.of(other), other);
            }
            return FolderRecord.of(new FolderTree(root), "app");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void write(Path root, String part, ObjectKey key, JsonNode content) throws IOException {
        if (!content.isMissingNode()) {
            String kind = key.kind().toLowerCase(Locale.ROOT) + (key.group().isEmpty() ? "" : "." + key.group());
            Path folder = Files.createDirectories(root.resolve("app", part, key.namespace(), kind));
            Files.writeString(
                    folder.resolve(key.name() + ".yaml"),
                    content.isString() ? content.stringValue() : Json.print(content));
        }
    }

    private static Manifest named(JsonNode row, JsonNode fields) {
        ObjectNode object = fields.isObject() ? (ObjectNode) fields.deepCopy() : Json.object();
        String[] type = row.path("kind").asString("example.test/v1 Thing").split(" ", -1);
        object.put("apiVersion", type[0]).put("kind", type[1]);
        object.withObjectProperty("metadata").put("name", "main").put("namespace", "shop");
        return Manifest.of(object);
    }
}
