package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Writes a self-contained kubeconfig, for a program that can run no credential plugin and read none of our files. */
final class Kubeconfig {
    private Kubeconfig() {}

    static String of(Config config, Login identity) {
        ObjectNode cluster = Json.object().put("server", config.getMasterUrl());
        if (config.isTrustCerts()) {
            cluster.put("insecure-skip-tls-verify", true);
        } else {
            put(cluster, "certificate-authority-data", data(config.getCaCertData(), config.getCaCertFile()));
        }
        put(cluster, "tls-server-name", config.getTlsServerName());
        put(cluster, "proxy-url", ProxyChoice.of(config));
        ObjectNode login = Json.object();
        put(login, "token", token(config));
        put(login, "client-certificate-data", data(config.getClientCertData(), config.getClientCertFile()));
        put(login, "client-key-data", data(config.getClientKeyData(), config.getClientKeyFile()));
        put(login, "as", identity.as());
        identity.groups().forEach(group -> login.withArrayProperty("as-groups").add(group));
        ObjectNode file =
                Json.object().put("apiVersion", "v1").put("kind", "Config").put("current-context", "only");
        file.putArray("clusters").addObject().put("name", "only").set("cluster", cluster);
        file.putArray("users").addObject().put("name", "only").set("user", login);
        file.putArray("contexts")
                .addObject()
                .put("name", "only")
                .putObject("context")
                .put("cluster", "only")
                .put("user", "only");
        return Json.print(file);
    }

    private static @Nullable String token(Config config) {
        if (config.getOauthTokenProvider() != null) {
            return config.getOauthTokenProvider().getToken();
        }
        return config.getOauthToken() == null ? config.getAutoOAuthToken() : config.getOauthToken();
    }

    private static void put(ObjectNode into, String name, @Nullable String value) {
        if (value != null && !value.isEmpty()) {
            into.put(name, value);
        }
    }

    /** fabric8 holds a kubeconfig's data in base64, and a credential plugin's as plain PEM. */
    private static @Nullable String data(@Nullable String inline, @Nullable String file) {
        if (inline != null && !inline.isEmpty()) {
            return inline.contains("-----")
                    ? Base64.getEncoder().encodeToString(inline.getBytes(StandardCharsets.UTF_8))
                    : inline;
        }
        try {
            return file == null || file.isEmpty()
                    ? null
                    : Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
