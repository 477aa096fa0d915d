package dev.roundtrip.git.remote;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.WebClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One set of credentials in use over HTTP, for Git and for the host's API alike. Safe for any number of threads. */
public final class HttpLogin {
    private final Credentials credentials;
    private final WebClient connections;
    private final @Nullable GitHubApp app;

    public HttpLogin(Credentials credentials, Duration timeout) throws GitException {
        if (!credentials.authorization().orElse("").matches("[ -~]*")) {
            throw new GitException(
                    "The Secret's bearerToken has a line break or a character that is not ASCII. Store the token alone.");
        }
        this.credentials = credentials;
        this.connections = new WebClient(credentials.get(Credentials.Key.AUTHORITIES));
        this.app = credentials.isGitHubApp() ? new GitHubApp(credentials, connections, timeout) : null;
    }

    /** Connections that trust the Secret's {@code ca.crt}. They carry no login. */
    public WebClient connections() {
        return connections;
    }

    /** The GitHub App's current token, which may take a request, or else the password or the bearer token. */
    public Optional<String> token() throws GitException {
        try {
            Credentials now = current();
            return Optional.of(now.get(
                            now.has(Credentials.Key.PASSWORD)
                                    ? Credentials.Key.PASSWORD
                                    : Credentials.Key.BEARER_TOKEN))
                    .filter(token -> !token.isEmpty());
        } catch (IOException e) {
            throw new GitException(String.valueOf(e.getMessage()));
        }
    }

    /** The Authorization header that Git's own requests carry, which may take a request too. */
    public Optional<String> authorization() throws GitException {
        try {
            return current().authorization();
        } catch (IOException e) {
            throw new GitException(String.valueOf(e.getMessage()));
        }
    }

    /**
     * Reports that a server answered 401 to a token.
     *
     * @return whether {@link #token} will now give another, so that one more try is worth making
     */
    public boolean invalidate(String token) {
        if (app != null) {
            app.invalidate(token);
        }
        return app != null;
    }

    /** Whether it holds no token that is worth sharing. */
    public boolean isExpired() {
        return app == null || app.isExpired();
    }

    /** What to send now. */
    Credentials current() throws IOException {
        return app == null ? credentials : credentials.withToken(app.token());
    }
}
