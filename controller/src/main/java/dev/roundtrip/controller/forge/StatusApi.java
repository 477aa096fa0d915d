package dev.roundtrip.controller.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.api.spec.CommitStatusSpec;
import dev.roundtrip.controller.forge.PostResult.Kind;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.WebClient;
import dev.roundtrip.git.remote.HttpLogin;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The request that creates a commit status, which GitHub and Gitea spell alike. It blocks. */
record StatusApi(Forge forge, HttpLogin login) {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int LONGEST_ANSWER = 64 * 1024;
    private static final int MOST_REDIRECTS = 3;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 307, 308);

    /** @param words the server's own, without the credentials */
    private record Response(int code, String words, String location, Duration pause) {}

    PostResult post(StatusPost post) {
        URI url = forge.statuses(post.commit());
        try {
            Optional<String> token = login.token();
            Response response = follow(url, post, token);
            if (response.code() == 401 && token.isPresent() && login.invalidate(token.get())) {
                response = follow(url, post, login.token());
            }
            return judge(response);
        } catch (GitException e) {
            return new PostResult(Kind.FAILED, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            return new PostResult(
                    Kind.FAILED,
                    WebClient.explainProxyFailure(url.getScheme(), url.getHost(), url.getPort(), e)
                            .orElse(
                                    "Cannot reach " + forge.api() + " ("
                                            + e.getClass().getSimpleName()
                                            + "). Check spec.commitStatus.apiUrl and the network, and ca.crt for a private authority."));
        }
    }

    /** A repository that was renamed answers with its new address. The credentials go to no other server. */
    private Response follow(URI first, StatusPost post, Optional<String> token) throws IOException, GitException {
        String server = first.resolve("/").toString();
        Response response = send(first, post, token);
        for (int i = 0; i < MOST_REDIRECTS && REDIRECTS.contains(response.code()); i++) {
            String next = response.location().startsWith("/")
                    ? server + response.location().substring(1)
                    : response.location();
            if (!next.startsWith(server) || !next.matches("[\\w.~%:/\\[\\]-]+")) {
                break;
            }
            response = send(URI.create(next), post, token);
        }
        return response;
    }

    private Response send(URI url, StatusPost post, Optional<String> token) throws IOException, GitException {
        // Gitea takes a token or a password in the way that Git does. GitHub takes only tokens.
        Optional<String> authorization = token.filter(
                        text -> forge.provider() == CommitStatusSpec.Provider.GITHUB && text.matches("[!-~]+"))
                .map(text -> "Bearer " + text);
        if (authorization.isEmpty()) {
            authorization = login.authorization();
        }
        HttpURLConnection request = login.connections().open(url.toURL());
        request.setRequestMethod("POST");
        request.setConnectTimeout(TIMEOUT_MILLIS);
        request.setReadTimeout(TIMEOUT_MILLIS);
        request.setRequestProperty("Accept", "application/vnd.github+json, application/json");
        request.setRequestProperty("Content-Type", "application/json");
        request.setRequestProperty("User-Agent", "roundtrip");
        authorization.ifPresent(value -> request.setRequestProperty("Authorization", value));
        request.setDoOutput(true);
        request.getOutputStream().write(post.body().toString().getBytes(UTF_8));
        int code = request.getResponseCode();
        RetryAfter pause = new RetryAfter();
        pause.heed(request);
        try (InputStream body = code < 400 ? request.getInputStream() : request.getErrorStream()) {
            String words = body == null ? "" : words(body.readNBytes(LONGEST_ANSWER));
            for (Optional<String> secret : List.of(authorization.map(value -> value.split(" ", 2)[1]), token)) {
                words = secret.isPresent() ? words.replace(secret.get(), "***") : words;
            }
            String location = Objects.requireNonNullElse(request.getHeaderField("Location"), "");
            return new Response(code, StatusPost.fit(words, 300), location, pause.left());
        }
    }

    private static String words(byte[] body) {
        try {
            JsonNode json = Json.MAPPER.readTree(body);
            return Json.text(json, "message") + " "
                    + Json.text(json.path("errors").path(0), "message");
        } catch (JacksonException _) {
            return "";
        }
    }

    private PostResult judge(Response response) {
        int code = response.code();
        // Any other success is a page that is not the API's, such as a login form.
        if (code == 201) {
            return new PostResult(Kind.POSTED, "", response.pause());
        }
        boolean limited = code == 429
                || (code == 403
                        && (response.pause().isPositive()
                                || response.words().toLowerCase(Locale.ROOT).contains("rate limit")));
        Kind kind = limited ? Kind.LIMITED : code >= 500 || code == 408 ? Kind.FAILED : Kind.REFUSED;
        String advice = kind == Kind.REFUSED ? advice(code) + "." : "It is tried again.";
        return new PostResult(
                kind,
                "%s answered HTTP %d for %s. %s%s"
                        .formatted(
                                forge.api(),
                                code,
                                forge.repository(),
                                advice,
                                response.words().isEmpty() ? "" : " The server said: " + response.words()),
                response.pause());
    }

    private String advice(int code) {
        String right = forge.provider() == CommitStatusSpec.Provider.GITHUB
                ? "write access to the repository's commit statuses"
                : "the scope write:repository";
        return switch (code) {
            case 401 -> "Put a valid token in the source's Secret, or in one that spec.commitStatus.secretRef names";
            case 403 -> "Give the token " + right;
            case 404 -> "Check spec.commitStatus.apiUrl, and that the token has " + right;
            default -> "Check spec.commitStatus.provider and apiUrl";
        };
    }
}
