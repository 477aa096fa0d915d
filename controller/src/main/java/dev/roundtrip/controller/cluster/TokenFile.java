package dev.roundtrip.controller.cluster;

import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** A kubeconfig's {@code tokenFile}, which fabric8 ignores. It is read for each request, since such tokens rotate. */
final class TokenFile implements OAuthTokenProvider {
    private final Path file;
    private volatile String last = "";

    private TokenFile(Path file) {
        this.file = file;
    }

    /** Does nothing unless the current user has one. */
    static void follow(Config config) {
        NamedContext context = config.getCurrentContext();
        File kubeconfig = context == null ? null : config.getFileWithAuthInfo();
        if (context == null || kubeconfig == null) {
            return;
        }
        KubeConfigUtils.parseConfig(kubeconfig).getUsers().stream()
                .filter(user ->
                        Objects.equals(user.getName(), context.getContext().getUser()))
                .map(NamedAuthInfo::getUser)
                .filter(user -> user != null
                        && user.getTokenFile() != null
                        && !user.getTokenFile().isEmpty())
                .findFirst()
                .ifPresent(user -> config.setOauthTokenProvider(
                        new TokenFile(kubeconfig.toPath().resolveSibling(user.getTokenFile()))));
    }

    /** The last token serves while the file is being replaced. */
    @Override
    public String getToken() {
        try {
            String token = Files.readString(file).strip();
            last = token.isEmpty() ? last : token;
        } catch (IOException e) {
            if (last.isEmpty()) {
                throw ApiException.of(
                        401,
                        ("the kubeconfig's tokenFile " + file + " cannot be read").getBytes(StandardCharsets.UTF_8));
            }
        }
        return last;
    }
}
