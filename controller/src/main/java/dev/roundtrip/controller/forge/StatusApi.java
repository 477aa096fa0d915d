package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.forge.PostResult.Kind;
import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.net.HttpOrigin;
import dev.roundtrip.git.net.WebRequest;
import dev.roundtrip.git.net.WebResponse;
import dev.roundtrip.git.remote.Credentials;
import dev.roundtrip.git.remote.HttpLogin;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Creates a commit status. The request is the same for GitHub and Gitea. It blocks. */
record StatusApi(Forge forge, HttpLogin login) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_RESPONSE = 64 * 1024;
    private static final int MAX_REDIRECTS = 3;

    PostResult post(StatusPost post) {
        return post(post, true);
    }

    private PostResult post(StatusPost post, boolean mayRenewToken) {
        URI url = forge.statuses(post.commit());
        WebRequest request = new WebRequest(login.client(), url, TIMEOUT)
                .header("Accept", "application/vnd.github+json, application/json")
                .postJson(post.body().toString())
                // A renamed repository redirects to its new address on the same server.
                .followRedirects(MAX_REDIRECTS, next -> HttpOrigin.of(url).sharesCredentialsWith(HttpOrigin.of(next)));
        try {
            Credentials credentials = login.current();
            try (WebResponse response =
                    request.authorization(url, authorization(credentials)).send()) {
                if (response.status() == 401 && mayRenewToken && login.invalidate(credentials)) {
                    return post(post, false);
                }
                JsonNode json = response.json(MAX_RESPONSE);
                String detail = Json.text(json.path("errors").path(0), "message");
                String message = credentials.mask(Json.text(json, "message") + " " + detail);
                return result(response.status(), StatusPost.fit(message, 300), response.retryAfter());
            }
        } catch (ExplainedException e) {
            return new PostResult(Kind.FAILED, e.getMessage());
        } catch (IOException e) {
            String advice = "Check spec.commitStatus.apiUrl and the network, and ca.crt for a private authority.";
            return new PostResult(Kind.FAILED, request.explain(e, advice));
        }
    }

    /** GitHub accepts only bearer tokens. Gitea accepts a token or a password in the same header as Git does. */
    private Optional<String> authorization(Credentials credentials) {
        return credentials
                .token()
                .filter(token -> forge.isGitHub() && token.matches("[!-~]+"))
                .map(token -> "Bearer " + token)
                .or(credentials::authorization);
    }

    private PostResult result(int code, String message, Duration retryAfter) {
        // Any other 2xx comes from a page that is not the API, such as a login form.
        if (code == 201) {
            return new PostResult(Kind.POSTED, "", retryAfter);
        }
        boolean rateLimit =
                retryAfter.isPositive() || message.toLowerCase(Locale.ROOT).contains("rate limit");
        boolean limited = code == 429 || (code == 403 && rateLimit);
        Kind kind = limited ? Kind.LIMITED : code >= 500 || code == 408 ? Kind.FAILED : Kind.REFUSED;
        String advice = kind == Kind.REFUSED ? advice(code) : "It is tried again";
        String text = "%s answered HTTP %d for %s. %s.".formatted(forge.api(), code, forge.repository(), advice);
        return new PostResult(kind, message.isEmpty() ? text : text + " The server said: " + message, retryAfter);
    }

    private String advice(int code) {
        String right =
                forge.isGitHub() ? "write access to the repository's commit statuses" : "the scope write:repository";
        return switch (code) {
            case 401 -> "Put a valid token in the source's Secret, or in one that spec.commitStatus.secretRef names";
            case 403 -> "Give the token " + right;
            case 404 -> "Check spec.commitStatus.apiUrl, and that the token has " + right;
            default -> "Check spec.commitStatus.provider and apiUrl";
        };
    }
}
