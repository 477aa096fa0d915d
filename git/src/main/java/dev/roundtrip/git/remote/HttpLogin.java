package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.WebClient;
import dev.roundtrip.git.remote.Credentials.Field;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One set of HTTP credentials, shared by Git requests and calls to the host's API. Thread-safe. */
public final class HttpLogin {
    private final Credentials credentials;
    private final WebClient client;
    private final @Nullable GitHubApp app;

    public HttpLogin(Credentials credentials, Duration timeout) throws GitException {
        if (!credentials.authorization().orElse("").matches("[ -~]*")) {
            throw new GitException(
                    "The Secret's bearerToken has a line break or a character that is not ASCII. Store the token alone.");
        }
        this.credentials = credentials;
        this.client = new WebClient(credentials.get(Field.AUTHORITIES));
        this.app = credentials.isGitHubApp() ? new GitHubApp(credentials, client, timeout) : null;
    }

    /** A client that trusts the Secret's {@code ca.crt}. It does not add the credentials to a request. */
    public WebClient client() {
        return client;
    }

    /** The credentials to send now. For a GitHub App, this may request a new token. */
    public Credentials current() throws ExplainedException {
        return app == null ? credentials : credentials.withoutLogin().with(Field.PASSWORD, app.token());
    }

    /**
     * Reports that a server answered 401 to credentials from {@link #current}.
     *
     * @return whether there will be new ones, so that a retry is worthwhile
     */
    public boolean invalidate(Credentials rejected) {
        if (app != null) {
            app.invalidate(rejected.get(Field.PASSWORD));
        }
        return app != null;
    }

    /** Whether it holds no valid GitHub App token, and so need not be cached. */
    public boolean isExpired() {
        return app == null || app.isExpired();
    }
}
