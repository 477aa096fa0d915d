package dev.roundtrip.controller.cluster;

import io.fabric8.kubernetes.client.OAuthTokenProvider;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A kubeconfig's {@code tokenFile}. It is read for each request, since such tokens rotate. */
final class TokenFile implements OAuthTokenProvider {
    private final Path file;
    private volatile String last = "";

    TokenFile(Path file) {
        this.file = file;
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
