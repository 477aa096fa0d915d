package dev.roundtrip.controller.cluster;

import dev.roundtrip.controller.kubeconfig.Access;
import dev.roundtrip.controller.kubeconfig.Credential;
import dev.roundtrip.controller.kubeconfig.KubeconfigFiles;
import dev.roundtrip.controller.kubeconfig.Machine;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Blocking JSON requests as one identity. Every method throws {@link ApiException}, or
 * {@link CancellationException} when its thread is interrupted.
 */
public final class ApiServer implements AutoCloseable {
    public static final String MANAGER = "roundtrip";

    private static final Duration TIMEOUT = Duration.ofSeconds(70);
    private static final String JSON = "application/json";
    private static final String METADATA = JSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + JSON;
    private static final int PAGE = 500;
    /** The JDK's client fails past 100 streams on a connection, those of other queues too. */
    private static final int IN_FLIGHT = 80;
    /** The server reads an apply body as YAML, which refuses these characters or takes them for line breaks. */
    private static final Pattern UNSAFE_IN_YAML = Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff]");

    private final Connections connections;
    private final String address;
    private final Semaphore inFlight;
    private final String user;
    private final Runnable fence;

    private ApiServer(Connections connections, Semaphore inFlight, String user, Runnable fence) {
        this.fence = fence;
        this.connections = connections;
        this.address = connections.address();
        this.inFlight = inFlight;
        this.user = user;
    }

    /** With no file given, follows {@code KUBECONFIG}, then the home folder, then a Pod's service account. */
    public static ApiServer connect(@Nullable Path kubeconfig, @Nullable String context) {
        return connect(new KubeconfigFiles(kubeconfig, Machine.local()).access(context == null ? "" : context));
    }

    public static ApiServer connect(Access access) {
        return new ApiServer(new Connections(access), new Semaphore(IN_FLIGHT, true), "", () -> {});
    }

    /** The same connections, impersonating {@code user}. The empty string is the kubeconfig's own identity. */
    public ApiServer as(String user) {
        return new ApiServer(connections, inFlight, user, fence);
    }

    /** The same, but {@code fence} runs at the last moment before each write, and may throw. */
    public ApiServer fenced(Runnable fence) {
        return new ApiServer(connections, inFlight, user, fence);
    }

    /** The same, for requests that must neither wait behind a large deploy nor hold one up. */
    public ApiServer withOwnQueue(int atOnce) {
        return new ApiServer(connections, new Semaphore(atOnce, true), user, fence);
    }

    public Continuity continuity() {
        return connections.continuity;
    }

    public URI address() {
        return URI.create(address);
    }

    public String user() {
        return user;
    }

    /** For a program that is to act as this identity. It holds the credential itself, and names no plugin or file. */
    public String kubeconfig() {
        return connections.kubeconfig(user);
    }

    public static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    public ObjectNode get(String path) {
        return get(path, JSON);
    }

    /** An answer, and the time by the API server's clock if the answer tells it. */
    public record Dated(ObjectNode object, Optional<Instant> time) {}

    public Dated getDated(String path) {
        HttpResponse<byte[]> response =
                succeed(request(path).setHeader("Accept", JSON).build());
        try {
            return new Dated(
                    parse(response),
                    response.headers()
                            .firstValue("Date")
                            .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from)));
        } catch (DateTimeParseException _) {
            return new Dated(parse(response), Optional.empty());
        }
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
     * Lists a page at a time, and returns the list's resource version. A list that outlasts the server's history fails
     * with 410, since going on from a later version could miss a deletion.
     *
     * @param selector empty, or an encoded query parameter
     */
    public String list(Resource resource, String namespace, String selector, Consumer<ObjectNode> each) {
        return list(resource, namespace, selector, JSON, each);
    }

    /** The names alone, for which the server sends no content. */
    public Set<String> names(Resource resource, String namespace, String selector) {
        Set<String> names = new HashSet<>();
        listMetadata(resource, namespace, selector, each -> names.add(Json.text(each, "metadata", "name")));
        return names;
    }

    /** Each object's metadata, with no content. */
    public List<JsonNode> metadata(Resource resource, String namespace, String selector) {
        List<JsonNode> all = new ArrayList<>();
        listMetadata(resource, namespace, selector, each -> all.add(each.path("metadata")));
        return all;
    }

    /** Like {@link #list}, but each object has only its metadata. */
    public String listMetadata(Resource resource, String namespace, String selector, Consumer<ObjectNode> each) {
        return list(resource, namespace, selector, METADATA, each);
    }

    private String list(
            Resource resource, String namespace, String selector, String accept, Consumer<ObjectNode> each) {
        String path = resource.path(namespace) + "?limit=" + PAGE + (selector.isEmpty() ? "" : "&" + selector);
        String next = "";
        while (true) {
            ObjectNode page = get(next.isEmpty() ? path : path + "&continue=" + encode(next), accept);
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

    /**
     * Server-side apply as {@link #MANAGER}. An apply always refuses unknown fields; field validation would only have the
     * server parse the body again for duplicate keys, which a tree cannot have.
     */
    public ObjectNode apply(String path, JsonNode object, boolean force, boolean dryRun) {
        String query = "?fieldManager=" + MANAGER + "&fieldValidation=Ignore" + (force ? "&force=true" : "")
                + (dryRun ? "&dryRun=All" : "");
        return send("PATCH", path + query, "application/apply-patch+yaml", safeAsYaml(Json.print(object)));
    }

    private static String safeAsYaml(String json) {
        for (int i = 0; i < json.length(); i++) {
            if (json.charAt(i) >= 0x7f) {
                return UNSAFE_IN_YAML
                        .matcher(json)
                        .replaceAll(match -> Matcher.quoteReplacement(
                                "\\u%04x".formatted((int) match.group().charAt(0))));
            }
        }
        return json;
    }

    /**
     * Deletes the object and, in the background, what it owns: a Job would otherwise orphan its Pods.
     *
     * @param uid the only UID that may be deleted, or empty for any
     */
    public ObjectNode delete(String path, String uid) {
        return delete(path, uid, "", "Background");
    }

    /** @param version the only resource version that may be deleted, or empty for any */
    public ObjectNode delete(String path, String uid, String version, String propagation) {
        ObjectNode options = Json.object().put("propagationPolicy", propagation);
        if (!uid.isEmpty()) {
            options.putObject("preconditions").put("uid", uid);
        }
        if (!version.isEmpty()) {
            options.withObjectProperty("preconditions").put("resourceVersion", version);
        }
        return send("DELETE", path, "application/json", Json.print(options));
    }

    WebSocket watch(String path, WebSocket.Listener listener) {
        Retries retries = new Retries(true);
        boolean renewed = false;
        while (true) {
            Credential credential = connections.credential();
            try {
                return await(connections.watch(path, listener, TIMEOUT, credential, user));
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof WebSocketHandshakeException refused)) {
                    throw unreachable(e);
                }
                int code = refused.getResponse().statusCode();
                if (code == 401 && !renewed && connections.renew(credential)) {
                    renewed = true;
                    continue;
                }
                // The server answers 429 while its cache of the kind fills, as for a new CRD.
                pause(retries.after(code, retryAfter(refused.getResponse()))
                        .orElseThrow(
                                () -> ApiException.of(code, "the watch was refused".getBytes(StandardCharsets.UTF_8))));
            }
        }
    }

    /** Whether the server says that it is starting, stopping or unwell. One that will not say is taken to be well. */
    boolean isUnready() {
        return exchange(request("/readyz").build()).statusCode() >= 500;
    }

    @Override
    public void close() {
        connections.close();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(address + path));
    }

    private ObjectNode send(String method, String path, String contentType, String body) {
        return continuity()
                .write(
                        path,
                        () -> send(request(path)
                                .header("Content-Type", contentType)
                                .method(
                                        method,
                                        HttpRequest.BodyPublishers.ofByteArray(
                                                body.getBytes(StandardCharsets.UTF_8)))));
    }

    private ObjectNode send(HttpRequest.Builder builder) {
        return parse(succeed(builder.build()));
    }

    private HttpResponse<byte[]> succeed(HttpRequest request) {
        Retries retries = new Retries(request.method().equals("GET"));
        while (true) {
            HttpResponse<byte[]> response = exchange(request);
            if (response.statusCode() / 100 == 2) {
                return response;
            }
            pause(retries.after(response.statusCode(), retryAfter(response))
                    .orElseThrow(() -> ApiException.of(response.statusCode(), body(response))));
        }
    }

    private static @Nullable String retryAfter(HttpResponse<?> response) {
        return response.headers().firstValue("Retry-After").orElse(null);
    }

    private static byte[] body(HttpResponse<byte[]> response) {
        return response.body() == null ? new byte[0] : response.body();
    }

    /** A proxy's page of its own, or a body cut short, is no answer. The parser's words could quote a Secret. */
    private ObjectNode parse(HttpResponse<byte[]> response) {
        try {
            return Json.parse(body(response)) instanceof ObjectNode object ? object : Json.object();
        } catch (JacksonException _) {
            throw ApiException.unreachable(address, new IOException("what came back is not readable JSON"));
        }
    }

    /** A request that got 401 was not carried out, so it is sent once more if there is a newer credential. */
    private HttpResponse<byte[]> exchange(HttpRequest request) {
        Credential credential = connections.credential();
        HttpResponse<byte[]> response = exchange(request, credential);
        if (response.statusCode() == 407) {
            throw connections.unreachable(new IOException("the proxy refused its login"));
        }
        return response.statusCode() == 401 && connections.renew(credential)
                ? exchange(request, connections.credential())
                : response;
    }

    private HttpResponse<byte[]> exchange(HttpRequest request, Credential credential) {
        try {
            inFlight.acquire();
        } catch (InterruptedException e) {
            throw cancelled();
        }
        long sentAt = System.nanoTime();
        try {
            if (!request.method().equals("GET")) {
                continuity().confirm(this);
                fence.run();
            }
            HttpResponse<byte[]> response = await(connections.send(request, credential, user));
            connections.answered();
            return response;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TimeoutException) {
                connections.timedOut(sentAt);
            }
            throw unreachable(e);
        } finally {
            inFlight.release();
        }
    }

    private static <T> T await(CompletableFuture<T> answer) throws ExecutionException {
        try {
            return answer.copy()
                    .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .get();
        } catch (InterruptedException e) {
            throw cancelled();
        } finally {
            answer.cancel(true);
        }
    }

    private static void pause(Duration time) {
        try {
            Alarm.sleep(time);
        } catch (InterruptedException e) {
            throw cancelled();
        }
    }

    private ApiException unreachable(ExecutionException e) {
        return connections.unreachable(e.getCause() == null ? e : e.getCause());
    }

    private static CancellationException cancelled() {
        Thread.currentThread().interrupt();
        return new CancellationException();
    }
}
