package dev.roundtrip.controller.cli.create;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** A Secret that {@code create} makes. */
record NewSecret(String name, Map<String, String> values) {
    /** This annotation names the GitSync, so that running {@code create} again may replace the Secret. */
    static final String CREATED_FOR = "roundtrip.dev/created-for";

    NewSecret {
        values = Map.copyOf(values);
    }

    Map<String, byte[]> data() {
        return values.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().getBytes(UTF_8)));
    }

    ObjectNode manifest(GitSync sync) {
        ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
        secret.putObject("metadata")
                .put("name", name)
                .put("namespace", sync.namespace())
                .putObject("annotations")
                .put(CREATED_FOR, sync.name());
        ObjectNode data = secret.putObject("data");
        data().forEach((key, value) -> data.put(key, Base64.getEncoder().encodeToString(value)));
        return secret;
    }

    @Override
    public String toString() {
        return "Secret " + name;
    }
}
