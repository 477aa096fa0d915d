package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.WebClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Gets the tokens of a GitHub App's installation, each of which lasts an hour. */
final class GitHubApp {
    /** A token must outlast the longest exchange that begins with it. */
    private static final Duration MARGIN = Duration.ofMinutes(10);

    private static final int LONGEST_ANSWER = 1 << 20;

    /** @param fields those at the top of the JSON body */
    private record Answer(int status, Map<String, String> fields, Instant date) {
        String get(String field) {
            return fields.getOrDefault(field, "");
        }
    }

    private final Credentials credentials;
    private final WebClient connections;
    private final Duration timeout;
    private final URI api;
    private final RetryAfter pause = new RetryAfter();
    private String token = "";
    private Instant renewal = Instant.MIN;
    private volatile Instant expiry = Instant.MIN;

    GitHubApp(Credentials credentials, WebClient connections, Duration timeout) throws GitException {
        this.credentials = credentials;
        this.connections = connections;
        this.timeout = timeout;
        this.api = api(
                credentials.has(Credentials.Key.APP_URL)
                        ? credentials.get(Credentials.Key.APP_URL)
                        : "https://api.github.com");
        require(value(Credentials.Key.APP_ID).matches("[\\w.-]+"), "githubAppID, the app's ID or client ID");
        require(credentials.has(Credentials.Key.APP_KEY), "githubAppPrivateKey, the PEM file from the app's settings");
        require(
                credentials.has(Credentials.Key.APP_INSTALLATION)
                        ? value(Credentials.Key.APP_INSTALLATION).matches("\\d+")
                        : value(Credentials.Key.APP_OWNER).matches("[\\w-]+"),
                "githubAppInstallationID, a number, or githubAppInstallationOwner, the name of an organization or user");
    }

    private static URI api(String url) throws GitException {
        try {
            URI api = new URI(url.strip().replaceFirst("(?<!/)/++$", ""));
            if (api.getHost() != null
                    && api.getPort() <= 0xffff
                    && api.getUserInfo() == null
                    && api.toString().matches("https?://[^?#]+")) {
                return api;
            }
        } catch (URISyntaxException _) {
            // Reported below.
        }
        throw new GitException("The Secret's githubAppBaseURL is not a URL. Write it like https://git.example/api/v3.");
    }

    private static void require(boolean given, String what) throws GitException {
        if (!given) {
            throw new GitException("The Secret of a GitHub App needs " + what + ".");
        }
    }

    private String value(Credentials.Key key) {
        return credentials.get(key).strip();
    }

    synchronized String token() throws IOException {
        if (!Instant.now().isBefore(renewal)) {
            try {
                renew();
            } catch (IOException e) {
                // The API may be down while Git is up.
                if (!Instant.now().isBefore(expiry)) {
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

    private void renew() throws IOException {
        pause.requireOver(api.toString());
        String jwt =
                AppJwt.sign(value(Credentials.Key.APP_ID), credentials.get(Credentials.Key.APP_KEY), Instant.now());
        Answer answer = call("POST", "/app/installations/" + installation(jwt) + "/access_tokens", jwt);
        if (answer.status() / 100 != 2 || !answer.get("token").matches("[!-~]+")) {
            throw refusal(answer, jwt);
        }
        Duration life;
        try {
            // By GitHub's clock, since this machine's may differ.
            life = Duration.between(answer.date(), Instant.parse(answer.get("expires_at")));
        } catch (DateTimeParseException _) {
            life = Duration.ofHours(1);
        }
        token = answer.get("token");
        expiry = Instant.now().plus(life);
        renewal = expiry.minus(Collections.min(List.of(MARGIN, life.dividedBy(2))));
    }

    private String installation(String jwt) throws IOException {
        if (credentials.has(Credentials.Key.APP_INSTALLATION)) {
            return value(Credentials.Key.APP_INSTALLATION);
        }
        Answer answer = call("GET", "/orgs/" + value(Credentials.Key.APP_OWNER) + "/installation", jwt);
        if (answer.status() == 404) {
            answer = call("GET", "/users/" + value(Credentials.Key.APP_OWNER) + "/installation", jwt);
        }
        if (answer.status() != 200 || !answer.get("id").matches("\\d+")) {
            throw refusal(answer, jwt);
        }
        return answer.get("id");
    }

    private Answer call(String method, String path, String jwt) throws ExplainedException {
        try {
            HttpURLConnection request = connections.open(URI.create(api + path).toURL());
            request.setRequestMethod(method);
            request.setConnectTimeout((int) timeout.toMillis());
            request.setReadTimeout((int) timeout.toMillis());
            request.setRequestProperty("Authorization", "Bearer " + jwt);
            request.setRequestProperty("Accept", "application/vnd.github+json");
            request.setRequestProperty("User-Agent", "roundtrip");
            if (method.equals("POST")) {
                request.setRequestProperty("Content-Type", "application/json");
                request.setDoOutput(true);
                request.getOutputStream().write("{}".getBytes(UTF_8));
            }
            int status = request.getResponseCode();
            if (status >= 400) {
                pause.heed(request);
            }
            try (InputStream body = status < 400 ? request.getInputStream() : request.getErrorStream()) {
                return new Answer(
                        status,
                        body == null ? Map.of() : fields(body.readNBytes(LONGEST_ANSWER)),
                        Instant.ofEpochMilli(
                                request.getHeaderFieldDate("Date", Instant.now().toEpochMilli())));
            }
        } catch (IOException e) {
            throw new ExplainedException(WebClient.explainProxyFailure(api.getScheme(), api.getHost(), api.getPort(), e)
                    .orElse("Cannot reach " + api + " for the GitHub App's token (" + RemoteFailures.innermost(e)
                            + "). Check githubAppBaseURL and the network, and ca.crt for a private authority."));
        }
    }

    private static Map<String, String> fields(byte[] json) {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser parser = new JsonFactory().createParser(ObjectReadContext.empty(), json)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                    if (parser.nextToken().isScalarValue()) {
                        fields.put(name, parser.getString());
                    }
                    parser.skipChildren();
                }
            }
        } catch (JacksonException _) {
            // A page that is not the API's. Its status says enough.
        }
        return fields;
    }

    private ExplainedException refusal(Answer answer, String jwt) {
        if (answer.status() == 429 || answer.get("message").contains("rate limit")) {
            pause.beginUnlessBegun();
        }
        String advice = switch (answer.status()) {
            case 401 -> "Check githubAppID, githubAppPrivateKey and this machine's clock.";
            case 404 ->
                "Check that the app is installed, githubAppInstallationID or githubAppInstallationOwner, and githubAppBaseURL.";
            case 403, 429 -> "Check that the installation is not suspended or past its rate limit.";
            default -> "Check githubAppBaseURL, and that the server is up.";
        };
        String words = RemoteAddress.line(answer.get("message").replace(jwt, "***"));
        return new ExplainedException(api + " gave the GitHub App no token (HTTP " + answer.status() + "). " + advice
                + (words.isEmpty() ? "" : " The server said: " + words));
    }
}
