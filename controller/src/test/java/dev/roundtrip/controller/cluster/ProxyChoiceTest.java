package dev.roundtrip.controller.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import io.fabric8.kubernetes.client.Config;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyChoiceTest {
    private static final String FROM_VARIABLE = "http://proxy.example:3128";

    /** No request is made. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api.corp.example | *.corp.example          | http://proxy.example:3128 | ''
            api.corp.example | *                       | http://proxy.example:3128 | ''
            192.0.2.1        | localhost, 192.0.2.0/24 | http://proxy.example:3128 | ''
            api.corp.example | api.corp.example:6443   | http://proxy.example:3128 | ''
            127.0.0.1        | git.example             | http://proxy.example:3128 | ''
            api.corp.example | *.git.example, rp.example | http://proxy.example:3128 | http://proxy.example:3128
            127.0.0.1        | *                       | http://tunnel.example:80  | http://tunnel.example:80
            """)
    void theProxyIsKubectls(String host, String noProxy, String configured, String chosen) {
        Config config = Config.empty();
        config.setMasterUrl("https://" + host + ":6443");
        config.setHttpsProxy(configured);
        config.setNoProxy(noProxy.split(",", -1));

        ProxyChoice.settle(config, Map.of("HTTPS_PROXY", FROM_VARIABLE, "NO_PROXY", noProxy));

        try (ApiServer api = ApiServer.connect(config)) {
            assertThat(Json.text(Json.parse(api.kubeconfig()).path("clusters").path(0), "cluster", "proxy-url"))
                    .isEqualTo(chosen);
        }
    }
}
