package dev.roundtrip.writeback.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.origin.Provenance;
import dev.roundtrip.writeback.redact.Redactor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A restore finds an object whose name came from a secret, and never guesses between two. */
class MaskedNamesTest {
    private static final String FOLDER = "prod/apps/shop";

    @TempDir
    Path root;

    @Test
    void theOnlyOneOfItsShapeIsFoundUnderAnotherDigestKey() throws IOException {
        record(redactor(1, "acme"), "acme");
        FolderRecord record = read(redactor(2, "acme", "zenith"));

        RecordedObject found = record.object(database("acme")).orElseThrow();

        assertThat(found.live().key()).isEqualTo(database("acme"));
        assertThat(found.file()).doesNotContain("acme");
        assertThat(record.object(database("unkeyed"))).isEmpty();
        assertThatThrownBy(() -> record.object(database("zenith"))).hasMessageContaining("roundtrip-digest-key");
    }

    @Test
    void twoOfOneShapeAreToldApartOnlyByTheirOwnKey() throws IOException {
        Redactor old = redactor(1, "acme", "zenith");
        record(old, "acme");
        record(old, "zenith");

        assertThat(Json.text(
                        read(old)
                                .object(database("zenith"))
                                .orElseThrow()
                                .live()
                                .tree(),
                        "length"))
                .isEqualTo("x6");
        assertThatThrownBy(() -> read(redactor(2, "acme")).object(database("acme")))
                .isInstanceOf(BadRecordException.class)
                .hasMessageContaining("roundtrip-digest-key");
    }

    private static ObjectKey database(String tenant) {
        return new ObjectKey("", "Database", "shop", "db-" + tenant);
    }

    private static Redactor redactor(int key, String... tenants) {
        Redactor redactor = new Redactor(new byte[] {(byte) key}, List.of());
        Map<String, String> names = Stream.of(tenants)
                .collect(Collectors.toMap(
                        tenant -> "db-" + tenant,
                        tenant -> redactor.digests().maskName("db-" + tenant, List.of(tenant))));
        redactor.knowledge().use(new Provenance(true, Map.of(), names, Set.of()));
        return redactor;
    }

    private void record(Redactor redactor, String tenant) throws IOException {
        ObjectKey masked = redactor.key(database(tenant));
        Path file = root.resolve(FOLDER).resolve(FileNames.LIVE + FileNames.stem(masked) + FileNames.REDACTED);
        Files.createDirectories(file.getParent());
        Files.writeString(
                file,
                "{apiVersion: v1, kind: Database, metadata: {name: %s, namespace: shop}, length: x%d}"
                        .formatted(masked.name(), tenant.length()));
        Files.writeString(root.resolve(FileNames.MARKER), "format: " + TreeFiles.FORMAT + "\n");
    }

    private FolderRecord read(Redactor redactor) throws IOException {
        return FolderRecord.of(new FolderTree(root), FOLDER).withMaskedNames(redactor);
    }
}
