package dev.roundtrip.writeback;

import static dev.roundtrip.writeback.Samples.ADA;
import static dev.roundtrip.writeback.Samples.REVISION;
import static dev.roundtrip.writeback.Samples.manifest;
import static dev.roundtrip.writeback.Samples.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.format.FileNamesTest;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.Observation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class CheckoutTest extends StateBranchFixture {
    private static final Path CASE = Path.of("src/test/resources/state-branch-file-names");
    private static final Path AWKWARD = Path.of("../renderer/src/test/resources/yaml");

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private static List<Manifest> manifests(Path folder) throws IOException {
        List<Manifest> manifests = new ArrayList<>();
        for (Path file : files(folder)) {
            YamlReader.documents(file.toString(), Files.readAllBytes(file))
                    .forEach(document -> manifests.add(Manifest.of((ObjectNode) document.value())));
        }
        return manifests;
    }

    @Test
    void unsafeNamesCheckOutAndDependOnTheirOwnObjectAlone() throws IOException {
        List<Manifest> first = manifests(CASE.resolve("1"));
        StateFolder folder = deployed(first.toArray(Manifest[]::new));

        assertThat(manifests(server.checkOut().resolve(FOLDER + "live")))
                .hasSize(16)
                .containsExactlyInAnyOrderElementsOf(first);
        assertThat(server.files())
                .anyMatch(path -> path.endsWith("/app-reader.yaml"))
                .allSatisfy(FileNamesTest::assertPortable)
                .map(FileNamesTest::folded)
                .doesNotHaveDuplicates();

        List<Manifest> second = manifests(CASE.resolve("2"));
        List<ObjectKey> pruned = first.stream()
                .filter(m -> !second.contains(m))
                .map(Manifest::key)
                .toList();
        folder.record(new Observation(
                Cause.DEPLOY,
                ADA,
                REVISION,
                "Prune",
                second.stream().map(Samples::applied).toList(),
                pruned,
                List.of(),
                null,
                Optional.empty()));
        stop();

        assertThat(server.git("show", "--name-status", "--format=", "state").lines())
                .hasSize(4)
                .allMatch(line -> line.matches("D\t.*/(app_)?reader\\.yaml"));
    }

    @Test
    void awkwardValuesReadBackEqual() throws IOException {
        List<Manifest> all = new ArrayList<>();
        for (Path file : files(AWKWARD)) {
            if (file.toString().endsWith(".want") && !Files.readString(file).startsWith("error")) {
                for (JsonNode object : Json.parse(Files.readAllBytes(file))) {
                    ((ObjectNode) object.path("metadata")).put("namespace", "input-" + all.size());
                    all.add(Manifest.of((ObjectNode) object));
                }
            }
        }
        assertThat(all).hasSizeGreaterThan(35);
        deployed(all.toArray(Manifest[]::new));

        Path clone = server.checkOut().resolve(FOLDER);
        for (Manifest manifest : all) {
            for (String part : List.of("desired/", "live/")) {
                String file = part + FileNames.stem(manifest.key()) + ".yaml";
                JsonNode read = YamlReader.read(file, Files.readAllBytes(clone.resolve(file)));
                assertThat(Json.same(read, manifest.tree()))
                        .as("%s reads %s", file, read)
                        .isTrue();
            }
        }
    }
}
