package dev.roundtrip.renderer.generated;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.FolderTree;
import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.ChartOutput;
import dev.roundtrip.renderer.model.Decryption;
import dev.roundtrip.renderer.model.GeneratedValues;
import dev.roundtrip.renderer.model.HelmOptions;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.LiveLookup;
import dev.roundtrip.renderer.model.LiveRelease;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Renders the chart {@code app} again and again. Each render is taken as deployed, and so is what the next one finds live. */
final class Releases {
    final Map<String, ObjectNode> live = new HashMap<>();
    Optional<GeneratedValues> generatedValues = Optional.empty();
    String reclaimed = "";
    private final SourceFolder project;

    Releases(SourceFolder project) {
        this.project = project;
    }

    ChartOutput deploy(String values) throws RenderException {
        HelmOptions options = HelmOptions.of("shop", "prod").withValues(List.of(), List.of(), Json.parse(values));
        LiveLookup cluster = new LiveLookup() {
            @Override
            public JsonNode find(ObjectKey key) {
                return live.containsKey(key.name()) ? live.get(key.name()) : Json.ABSENT;
            }

            @Override
            public boolean isReclaimed(ObjectKey secret, String key) {
                return secret.name().equals(reclaimed);
            }
        };
        ChartOutput output = project.renderer()
                .renderChart(
                        new FolderTree(project.root),
                        new RenderRequest(
                                "app",
                                KustomizeOptions.NONE,
                                live.isEmpty() ? options : options.upgrading(1),
                                Decryption.NONE),
                        new LiveRelease(_ -> cluster, generatedValues));
        output.rendering()
                .objects()
                .forEach(object -> live.put(
                        object.manifest().key().name(), object.manifest().tree()));
        generatedValues = Optional.of(output.generatedValues());
        return output;
    }

    /** As Argo CD does it. */
    void deployWithHelmTemplate() throws Exception {
        ManifestFile.read(
                        "output",
                        project.run("helm", "template", "shop", "app", "-n", "prod")
                                .getBytes(UTF_8))
                .objects()
                .forEach(object -> live.put(
                        object.manifest().key().name(), object.manifest().tree()));
    }

    Map<String, String> data(String secret) {
        return SecretBytes.of(live.get(secret));
    }

    String annotation(String name) {
        return Json.text(live.get("web"), "spec", "template", "metadata", "annotations", name);
    }
}
