package dev.roundtrip.controller.uninstall;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.renderer.manifest.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** The Secrets in which Helm keeps its releases. */
final class HelmReleaseSecrets {
    private static final String CHART = "roundtrip";

    private HelmReleaseSecrets() {}

    /**
     * Only releases of Roundtrip's own chart. If another chart includes it, Helm still needs that release for its other
     * objects.
     */
    static List<ObjectNode> in(ClusterClient cluster) {
        return cluster.list(ApiResource.SECRETS, cluster.namespace(), "owner=helm").stream()
                .filter(secret -> chartOf(secret).equals(CHART))
                .toList();
    }

    /** Helm stores gzipped JSON in base64, which the Secret encodes once more. */
    private static String chartOf(ObjectNode secret) {
        Base64.Decoder base64 = Base64.getDecoder();
        try (InputStream release = new GZIPInputStream(
                new ByteArrayInputStream(base64.decode(base64.decode(Json.text(secret, "data", "release")))))) {
            return Json.text(Json.parse(release.readAllBytes()), "chart", "metadata", "name");
        } catch (IOException | IllegalArgumentException | JacksonException _) {
            return "";
        }
    }
}
