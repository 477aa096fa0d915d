package dev.roundtrip.controller.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ServedKindsTest {
    private static final List<JsonNode> ONLY_APPS = List.of(Json.parse("""
            {"items": [{"metadata": {"name": "apps"}, "versions": [{"version": "v1", "resources": [
              {"resource": "deployments", "responseKind": {"kind": "Deployment"}, "scope": "Namespaced"}]}]}]}"""));

    @Test
    void onlyAServerThatIsReadyProvesThatAKindHasGone() {
        assertThat(new ServedKinds(ONLY_APPS, false).isUnavailable("example.org/v1"))
                .isFalse();
        assertThat(new ServedKinds(ONLY_APPS, true).isUnavailable("example.org/v1"))
                .isTrue();
        assertThat(new ServedKinds(ONLY_APPS, true).isUnavailable("apps/v1")).isFalse();
    }
}
