package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A kubeconfig's cluster.
 *
 * @param address with no slash at its end. It may have a path, as Rancher's do
 * @param authorities in PEM, or empty for the machine's
 * @param serverName what to ask TLS for and expect in the certificate, or empty for the address's host
 * @param pluginConfig the cluster's extension for a credential plugin, or {@link Json#ABSENT}
 */
public record Endpoint(
        URI address,
        String authorities,
        String serverName,
        boolean insecure,
        Optional<ProxyUrl> proxy,
        JsonNode pluginConfig) {

    static Endpoint of(KubeconfigEntry cluster, ProcessEnvironment machine) {
        String authorities = cluster.pem("certificate-authority");
        boolean insecure = cluster.flag("insecure-skip-tls-verify");
        URI address = address(cluster, insecure || !authorities.isEmpty());
        if (insecure && !authorities.isEmpty() && address.getScheme().equals("https")) {
            throw cluster.problem("it has both a certificate authority and insecure-skip-tls-verify. Keep one");
        }
        if (!authorities.isEmpty() && Pem.certificates(authorities).isEmpty()) {
            throw cluster.problem("its certificate authority holds no readable certificate. Give it in PEM form");
        }
        JsonNode pluginConfig = cluster.parts("extensions").stream()
                .filter(each -> each.text("name").equals("client.authentication.k8s.io/exec"))
                .map(each -> each.fields().path("extension"))
                .findFirst()
                .orElse(Json.ABSENT);
        return new Endpoint(
                address,
                authorities,
                cluster.text("tls-server-name"),
                insecure,
                ProxyUrl.choose(cluster, address, machine),
                pluginConfig);
    }

    private static URI address(KubeconfigEntry cluster, boolean hasTls) {
        String server = cluster.text("server");
        try {
            URI url = new URI(server.contains("://") ? server : (hasTls ? "https://" : "http://") + server);
            String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
            if (url.getHost() != null
                    && url.getPort() <= 0xffff
                    && List.of("http", "https").contains(scheme)) {
                return new URI(scheme + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort())
                        + url.getRawPath().replaceFirst("(?<!/)/++$", ""));
            }
        } catch (URISyntaxException _) {
            // Reported below.
        }
        throw cluster.problem("its server is missing or is no URL. Write it like https://api.example.com:6443");
    }

    public boolean isSecure() {
        return address.getScheme().equals("https");
    }

    /** As a kubeconfig and KUBERNETES_EXEC_INFO both spell it. */
    ObjectNode fields() {
        ObjectNode fields = Json.object().put("server", address.toString());
        Pem.put(fields, "certificate-authority-data", authorities);
        if (insecure) {
            fields.put("insecure-skip-tls-verify", true);
        }
        if (!serverName.isEmpty()) {
            fields.put("tls-server-name", serverName);
        }
        proxy.ifPresent(each -> fields.put("proxy-url", each.url().toString()));
        return fields;
    }
}
