package dev.roundtrip.renderer.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.RenderResult;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Leaves out the objects that are marked as input for tools, and not for the cluster. */
public final class LocalConfig {
    private static final String RENAMED = "roundtrip.dev/local-config";

    private LocalConfig() {}

    public static RenderResult remove(RenderResult rendering) {
        List<String> notices = rendering.objects().stream()
                .filter(object -> object.manifest().isLocalConfig())
                .map(object -> notice(object.origin(), object.manifest().key()))
                .toList();
        return notices.isEmpty()
                ? rendering
                : rendering
                        .with(rendering.objects().stream()
                                .filter(object -> !object.manifest().isLocalConfig())
                                .toList())
                        .withAdded(notices, List.of());
    }

    /** Kustomize drops these objects silently. This transformer renames the annotation, so that we can report them. */
    public static byte[] transformer() {
        return """
                apiVersion: builtin
                kind: PatchTransformer
                metadata: {name: roundtrip-print-local-config}
                target: {annotationSelector: "%1$s,%1$s!=false"}
                patch: '[{"op": "move", "from": "/metadata/annotations/%2$s", "path": "/metadata/annotations/%3$s"}]'
                """.formatted(
                        Manifest.LOCAL_CONFIG, Manifest.LOCAL_CONFIG.replace("/", "~1"), RENAMED.replace("/", "~1"))
                .getBytes(UTF_8);
    }

    /** Whether Kustomize printed {@code document} only because of the {@link #transformer}. */
    public static boolean wasRenamed(JsonNode document) {
        return document.path("metadata").path("annotations").has(RENAMED);
    }

    /** A generated Secret's name ends in a hash of its data, so a Secret is not named. */
    public static String notice(String origin, ObjectKey key) {
        return "%s, %s: skipped, because it has the annotation %s"
                .formatted(origin, key.isSecret() ? "a Secret" : key.toString().strip(), Manifest.LOCAL_CONFIG);
    }
}
