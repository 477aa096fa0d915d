package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.Pem;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.Urls;
import dev.roundtrip.git.net.WebClient;
import dev.roundtrip.git.net.WebRequest;
import dev.roundtrip.git.net.WebResponse;
import dev.roundtrip.git.remote.Credentials.Field;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Gets and renews the access token of a GitHub App's installation. Each token lasts an hour. */
final class GitHubApp {
    /** A token is renewed this early, so that it outlasts the longest fetch or push that starts with it. */
    private static final Duration MARGIN = Duration.ofMinutes(10);

    private static final int MAX_RESPONSE = 1 << 20;

    private record ApiResponse(int status, JsonNode body, Instant date, Duration retryAfter) {
        String get(String field) {
            return body.path(field).asString("");
        }
    }

    private final Credentials credentials;
    private final WebClient client;
    private final Duration timeout;
    private final URI api;
    private final RetryAfter retryAfter = new RetryAfter();
    private String token = "";
    private Instant renewal = Instant.MIN;
    private volatile Instant expiry = Instant.MIN;

    GitHubApp(Credentials credentials, WebClient client, Duration timeout) throws GitException {
        this.credentials = credentials;
        this.client = client;
        this.timeout = timeout;
        String base = credentials.has(Field.APP_URL) ? value(Field.APP_URL) : "https://api.github.com";
        this.api = Urls.parse(Urls.withoutTrailingSlashes(base))
                .filter(url -> url.getUserInfo() == null && url.toString().matches("https?://[^?#]+"))
                .orElseThrow(() -> new GitException(
                        "The Secret's githubAppBaseURL is not a URL. Write it like https://git.example/api/v3."));
        require(value(Field.APP_ID).matches("[\\w.-]+"), "githubAppID, the app's ID or client ID");
        require(credentials.has(Field.APP_KEY), "githubAppPrivateKey, the PEM file from the app's settings");
        require(
                credentials.has(Field.APP_INSTALLATION)
                        ? value(Field.APP_INSTALLATION).matches("\\d+")
                        : value(Field.APP_OWNER).matches("[\\w-]+"),
                "githubAppInstallationID, a number, or githubAppInstallationOwner, the name of an organization or user");
    }

    private static void require(boolean given, String what) throws GitException {
        if (!given) {
            throw new GitException("The Secret of a GitHub App needs " + what + ".");
        }
    }

    private String value(Field key) {
        return credentials.get(key).strip();
    }

    synchronized String token() throws ExplainedException {
        if (!Instant.now().isBefore(renewal)) {
            try {
                renew();
            } catch (ExplainedException e) {
                // The API may be down while Git is up, so the old token is used for as long as it is valid.
                if (isExpired()) {
                    throw e;
                }
            }
        }
        return token;
    }

    boolean isExpired() {
        return !Instant.now().isBefore(expiry);
    }

    synchronized void invalidate(String rejected) {
        if (token.equals(rejected)) {
            renewal = Instant.MIN;
            expiry = Instant.MIN;
        }
    }

    private void renew() throws ExplainedException {
        retryAfter.throwIfWaiting(api.toString());
        String jwt = signJwt();
        String path = "/app/installations/" + installation(jwt) + "/access_tokens";
        ApiResponse response = send(request(path, jwt).postJson("{}"));
        if (response.status() / 100 != 2 || !response.get("token").matches("[!-~]+")) {
            throw refusal(response, jwt);
        }
        Duration lifetime;
        try {
            // Measured by GitHub's clock, because this machine's may differ.
            lifetime = Duration.between(response.date(), Instant.parse(response.get("expires_at")));
        } catch (DateTimeParseException _) {
            lifetime = Duration.ofHours(1);
        }
        token = response.get("token");
        expiry = Instant.now().plus(lifetime);
        renewal = expiry.minus(Collections.min(List.of(MARGIN, lifetime.dividedBy(2))));
    }

    /** GitHub refuses a JWT from the future or valid for over ten minutes, so both times allow a minute of clock skew. */
    private String signJwt() throws ExplainedException {
        long now = Instant.now().getEpochSecond();
        String claims = "{\"iat\":%s,\"exp\":%s,\"iss\":\"%s\"}".formatted(now - 60, now + 9 * 60, value(Field.APP_ID));
        String content =
                base64("{\"alg\":\"RS256\",\"typ\":\"JWT\"}".getBytes(UTF_8)) + "." + base64(claims.getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(Pem.rsaKey(value(Field.APP_KEY)).orElseThrow(InvalidKeyException::new));
            signature.update(content.getBytes(UTF_8));
            return content + "." + base64(signature.sign());
        } catch (GeneralSecurityException _) {
            throw new ExplainedException("The Secret's githubAppPrivateKey is not an RSA private key in PEM form."
                    + " Store the file from the app's settings as it is.");
        }
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private String installation(String jwt) throws ExplainedException {
        if (credentials.has(Field.APP_INSTALLATION)) {
            return value(Field.APP_INSTALLATION);
        }
        ApiResponse response = send(request("/orgs/" + value(Field.APP_OWNER) + "/installation", jwt));
        if (response.status() == 404) {
            response = send(request("/users/" + value(Field.APP_OWNER) + "/installation", jwt));
        }
        if (response.status() != 200 || !response.get("id").matches("\\d+")) {
            throw refusal(response, jwt);
        }
        return response.get("id");
    }

    private WebRequest request(String path, String jwt) {
        return new WebRequest(client, URI.create(api + path), timeout)
                .authorization(api, Optional.of("Bearer " + jwt))
                .header("Accept", "application/vnd.github+json");
    }

    private static ApiResponse send(WebRequest request) throws ExplainedException {
        try (WebResponse response = request.send()) {
            Duration wait = response.status() >= 400 ? response.retryAfter() : Duration.ZERO;
            return new ApiResponse(response.status(), response.json(MAX_RESPONSE), response.date(), wait);
        } catch (IOException e) {
            String advice = "Check githubAppBaseURL and the network, and ca.crt for a private authority.";
            throw new ExplainedException("The GitHub App got no token. " + request.explain(e, advice));
        }
    }

    private ExplainedException refusal(ApiResponse response, String jwt) {
        // GitHub asks for a minute's wait after a rate limit that names no time.
        boolean limited = response.status() == 429 || response.get("message").contains("rate limit");
        retryAfter.start(limited && response.retryAfter().isZero() ? Duration.ofMinutes(1) : response.retryAfter());
        String advice = switch (response.status()) {
            case 401 -> "Check githubAppID, githubAppPrivateKey and this machine's clock.";
            case 404 ->
                "Check that the app is installed, githubAppInstallationID or githubAppInstallationOwner, and githubAppBaseURL.";
            case 403, 429 -> "Check that the installation is not suspended or past its rate limit.";
            default -> "Check githubAppBaseURL, and that the server is up.";
        };
        String message = RemoteAddress.oneLine(response.get("message").replace(jwt, "***"));
        return new ExplainedException(api + " gave the GitHub App no token (HTTP " + response.status() + "). " + advice
                + (message.isEmpty() ? "" : " The server said: " + message));
    }
}
