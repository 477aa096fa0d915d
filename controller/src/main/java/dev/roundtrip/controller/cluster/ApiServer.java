package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Blocking JSON requests as one identity. fabric8 supplies kubeconfig, TLS and token handling; its typed models are
 * passed over because they drop empty values. Every method throws {@link ApiException}, or
 * {@link CancellationException} when its thread is interrupted.
 */
public final class ApiServer implements AutoCloseable {
    public static final String MANAGER = "roundtrip";

    private static final Duration TIMEOUT = Duration.ofSeconds(70);
    private static final int PAGE = 500;
    private static final int THROTTLED_TRIES = 5;
    /** The JDK's client fails past 100 streams on a connection, and fabric8 does not enforce its own limit. */
    private static final int IN_FLIGHT = 80;
    /** The server reads an apply body as YAML, which refuses these characters or takes them for line breaks. */
    private static final Pattern UNSAFE_IN_YAML = Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff]");

    private final HttpClient http;
    private final Config config;
    private final String address;
    private final Semaphore inFlight;
    private final String user;

    private ApiServer(HttpClient http, Config config, Semaphore inFlight, String user) {
        this.http = http;
        this.config = config;
        this.address = config.getMasterUrl().replaceAll("/+$", "");
        this.inFlight = inFlight;
        this.user = user;
    }

    /** With no file given, follows {@code KUBECONFIG}, then the home folder, then a Pod's service account. */
    public static ApiServer connect(@Nullable Path kubeconfig, @Nullable String context) {
        return connect(
                kubeconfig == null
                        ? Config.autoConfigure(context)
                        : Config.fromKubeconfig(context, kubeconfig.toFile()));
    }

    public static ApiServer connect(Config config) {
        // fabric8 retries every HTTP 500, which is also how the server refuses a misspelt field.
        config.setRequestRetryBackoffLimit(0);
        config.setUserAgent(MANAGER);
        HttpClient http = new JdkHttpClientFactory().newBuilder(config).build();
        return new ApiServer(http, config, new Semaphore(IN_FLIGHT, true), "");
    }

    /** The same connections, impersonating {@code user}. The empty string is the kubeconfig's own identity. */
    public ApiServer as(String user) {
        return new ApiServer(http, config, inFlight, user);
    }

    public String user() {
        return user;
    }

    /** For a program that is to act as this identity. Its token is the one that the last request used. */
    public String kubeconfig() {
        return Kubeconfig.of(config, user);
    }

    public static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    public ObjectNode get(String path) {
        return get(path, "application/json");
    }

    ObjectNode get(String path, String accept) {
        return send(request(path).setHeader("Accept", accept));
    }

    /** Empty on 404, which also means that the kind is not served at this path. */
    public Optional<ObjectNode> find(String path) {
        try {
            return Optional.of(get(path));
        } catch (ApiException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * Lists a page at a time, and returns the list's resource version.
     *
     * @param selector empty, or an encoded query parameter
     */
    public String list(Resource resource, String namespace, String selector, Consumer<ObjectNode> each) {
        String path = resource.path(namespace) + "?limit=" + PAGE + (selector.isEmpty() ? "" : "&" + selector);
        String next = "";
        while (true) {
            ObjectNode page = get(next.isEmpty() ? path : path + "&continue=" + encode(next));
            for (JsonNode item : page.path("items")) {
                // Items of the built-in kinds come without these.
                each.accept(((ObjectNode) item)
                        .put("apiVersion", resource.apiVersion())
                        .put("kind", resource.kind()));
            }
            next = Json.text(page, "metadata", "continue");
            if (next.isEmpty()) {
                return Json.text(page, "metadata", "resourceVersion");
            }
        }
    }

    public ObjectNode create(String path, JsonNode object) {
        return send("POST", path, "application/json", Json.print(object));
    }

    public ObjectNode replace(String path, JsonNode object) {
        return send("PUT", path, "application/json", Json.print(object));
    }

    public ObjectNode mergePatch(String path, JsonNode patch) {
        return send("PATCH", path, "application/merge-patch+json", Json.print(patch));
    }

    public ObjectNode jsonPatch(String path, JsonNode operations) {
        return send("PATCH", path, "application/json-patch+json", Json.print(operations));
    }

    /** Server-side apply as {@link #MANAGER}. */
    public ObjectNode apply(String path, JsonNode object, boolean force, boolean dryRun) {
        String query = "?fieldManager=" + MANAGER + "&fieldValidation=Strict" + (force ? "&force=true" : "")
                + (dryRun ? "&dryRun=All" : "");
        String body = UNSAFE_IN_YAML
                .matcher(Json.print(object))
                .replaceAll(match -> Matcher.quoteReplacement(
                        "\\u%04x".formatted((int) match.group().charAt(0))));
        return send("PATCH", path + query, "application/apply-patch+yaml", body);
    }

    /**
     * Deletes the object and, in the background, what it owns: a Job would otherwise orphan its Pods.
     *
     * @param uid the only UID that may be deleted, or empty for any
     */
    public ObjectNode delete(String path, String uid) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        if (!uid.isEmpty()) {
            options.putObject("preconditions").put("uid", uid);
        }
        return send("DELETE", path, "application/json", Json.print(options));
    }

    WebSocket watch(String path, WebSocket.Listener listener) {
        WebSocket.Builder socket = http.newWebSocketBuilder()
                .uri(URI.create(address + path))
                .connectTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .header("Origin", address);
        if (!user.isEmpty()) {
            socket.header("Impersonate-User", user);
        }
        return await(socket.buildAsync(listener));
    }

    @Override
    public void close() {
        http.close();
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = http.newHttpRequestBuilder()
                .uri(URI.create(address + path))
                .timeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        return user.isEmpty() ? request : request.header("Impersonate-User", user);
    }

    private ObjectNode send(String method, String path, String contentType, String body) {
        return send(request(path).method(method, contentType, body));
    }

    private ObjectNode send(HttpRequest.Builder request) {
        try {
            for (int tries = 1; ; tries++) {
                HttpResponse<byte[]> response = exchange(request.build());
                if (response.isSuccessful()) {
                    return Json.parse(response.body()) instanceof ObjectNode object ? object : Json.object();
                }
                if (response.code() != 429 || tries == THROTTLED_TRIES) {
                    throw ApiException.of(response.code(), response.body() == null ? new byte[0] : response.body());
                }
                String seconds = String.valueOf(response.header("Retry-After"));
                Thread.sleep(Duration.ofSeconds(seconds.matches("[0-9]") ? Integer.parseInt(seconds) : tries));
            }
        } catch (InterruptedException e) {
            throw cancelled();
        }
    }

    private HttpResponse<byte[]> exchange(HttpRequest request) throws InterruptedException {
        inFlight.acquire();
        try {
            return await(http.sendAsync(request, byte[].class));
        } finally {
            inFlight.release();
        }
    }

    private <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            answer.cancel(true);
            throw cancelled();
        } catch (TimeoutException e) {
            answer.cancel(true);
            throw ApiException.unreachable(address, e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof WebSocketHandshakeException refused) {
                throw ApiException.of(
                        refused.getResponse().code(), "the watch was refused".getBytes(StandardCharsets.UTF_8));
            }
            throw ApiException.unreachable(address, e.getCause() == null ? e : e.getCause());
        }
    }

    private static CancellationException cancelled() {
        Thread.currentThread().interrupt();
        return new CancellationException();
    }
}
