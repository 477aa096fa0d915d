package dev.roundtrip.controller.cluster;

import dev.roundtrip.controller.concurrent.Slots;
import dev.roundtrip.controller.kubeconfig.KubeconfigFiles;
import dev.roundtrip.controller.kubeconfig.ProcessEnvironment;
import dev.roundtrip.controller.kubeconfig.ResolvedContext;
import dev.roundtrip.controller.transport.Transport;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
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

    private static final String JSON = "application/json";
    private static final String METADATA = JSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + JSON;
    private static final int PAGE = 500;
    private static final int IN_FLIGHT = 48;

    /** The server reads an apply body as YAML, which refuses these characters or takes them for line breaks. */
    private static final Pattern UNSAFE_IN_YAML = Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff]");

    private final ApiConnections connections;
    private final String address;
    private final RequestSender sender;
    private final Runnable fence;

    /** For the requests that have been given no other slots. */
    private final Slots common;

    private ApiServer(RequestSender sender, Slots common, Runnable fence) {
        this.fence = fence;
        this.connections = sender.connections();
        this.address = connections.address();
        this.sender = sender;
        this.common = common;
    }

    /** With no file given, follows {@code KUBECONFIG}, then the home folder, then a Pod's service account. */
    public static ApiServer connect(@Nullable Path kubeconfig, @Nullable String context) {
        return connect(new KubeconfigFiles(kubeconfig, ProcessEnvironment.local(), Transport::exchange)
                .resolve(context == null ? "" : context));
    }

    public static ApiServer connect(ResolvedContext access) {
        Slots common = Slots.forRequests(IN_FLIGHT);
        return new ApiServer(new RequestSender(new ApiConnections(access), common, "", ""), common, () -> {});
    }

    /** The same connections, impersonating {@code user}. The empty string is the kubeconfig's own identity. */
    public ApiServer as(String user) {
        return new ApiServer(new RequestSender(connections, sender.slots(), sender.owner(), user), common, fence);
    }

    /** The same, but {@code fence} runs at the last moment before each write, and may throw. */
    public ApiServer fenced(Runnable fence) {
        return new ApiServer(sender, common, fence);
    }

    /** The same, for requests that must neither wait behind a large deploy nor hold one up. */
    public ApiServer withOwnQueue(int atOnce) {
        return through(Slots.forRequests(atOnce), "");
    }

    /** The same, with each request taking one of {@code owner}'s share of these slots. */
    public ApiServer through(Slots slots, String owner) {
        return new ApiServer(new RequestSender(connections, slots, owner, user()), common, fence);
    }

    /** The same for a watch that many share, which must not wait behind the requests of whoever opened it. */
    public ApiServer forWatchOf(String path) {
        return through(common, user() + " " + path);
    }

    public EtcdRestoreDetector restoreDetector() {
        return connections.restoreDetector;
    }

    public URI address() {
        return URI.create(address);
    }

    public String user() {
        return sender.user();
    }

    /** For a program that is to act as this identity. It holds the credential itself, and names no plugin or file. */
    public String kubeconfig() {
        return connections.kubeconfig(user());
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
                sender.read(request(path).setHeader("Accept", JSON).build());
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
        return parse(sender.read(request(path).setHeader("Accept", accept).build()));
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
    public String list(ApiResource resource, String namespace, String selector, Consumer<ObjectNode> each) {
        return list(resource, namespace, selector, JSON, each);
    }

    /** The names alone, for which the server sends no content. */
    public Set<String> names(ApiResource resource, String namespace, String selector) {
        Set<String> names = new HashSet<>();
        listMetadata(resource, namespace, selector, each -> names.add(Json.text(each, "metadata", "name")));
        return names;
    }

    /** Each object's metadata, with no content. */
    public List<JsonNode> metadata(ApiResource resource, String namespace, String selector) {
        List<JsonNode> all = new ArrayList<>();
        listMetadata(resource, namespace, selector, each -> all.add(each.path("metadata")));
        return all;
    }

    /** Like {@link #list}, but each object has only its metadata. */
    public String listMetadata(ApiResource resource, String namespace, String selector, Consumer<ObjectNode> each) {
        return list(resource, namespace, selector, METADATA, each);
    }

    private String list(
            ApiResource resource, String namespace, String selector, String accept, Consumer<ObjectNode> each) {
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
        try {
            return send("POST", path, JSON, Json.print(object), RetrySafety.isSafeCreation(path, object));
        } catch (ApiException e) {
            String name = Json.text(object, "metadata", "name");
            if (!e.isInDoubt() || !e.isConflict() || name.isEmpty()) {
                throw e;
            }
            // What is in the way may be what the first copy of this request created.
            return find(path.split("\\?", -1)[0] + "/" + encode(name))
                    .filter(stored -> RetrySafety.isCopyOf(object, stored))
                    .orElseThrow(() -> e);
        }
    }

    public ObjectNode replace(String path, JsonNode object) {
        return send("PUT", path, JSON, Json.print(object), true);
    }

    public ObjectNode mergePatch(String path, JsonNode patch) {
        return send("PATCH", path, "application/merge-patch+json", Json.print(patch), true);
    }

    /** A patch that shifts the items of a list is not sent again: after {@link ApiException#isInDoubt}, plan afresh. */
    public ObjectNode jsonPatch(String path, JsonNode operations) {
        return send(
                "PATCH",
                path,
                "application/json-patch+json",
                Json.print(operations),
                RetrySafety.isSafePatch(path, operations));
    }

    /**
     * Server-side apply as {@link #MANAGER}. An apply always refuses unknown fields; field validation would only have the
     * server parse the body again for duplicate keys, which a tree cannot have.
     */
    public ObjectNode apply(String path, JsonNode object, boolean force, boolean dryRun) {
        String query = "?fieldManager=" + MANAGER + "&fieldValidation=Ignore" + (force ? "&force=true" : "")
                + (dryRun ? "&dryRun=All" : "");
        return send("PATCH", path + query, "application/apply-patch+yaml", safeAsYaml(Json.print(object)), true);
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
        try {
            return send("DELETE", path, JSON, Json.print(options), true);
        } catch (ApiException e) {
            if (e.isInDoubt() && e.isNotFound()) {
                // The first copy of this request has deleted it.
                return Json.object();
            }
            throw e;
        }
    }

    public WebSocket watch(String path, WebSocket.Listener listener) {
        return sender.watch(path, listener);
    }

    /** Whether the server says that it is starting, stopping or unwell. One that will not say is taken to be well. */
    boolean isUnready() {
        return sender.statusOf(request("/readyz").build()) >= 500;
    }

    @Override
    public void close() {
        connections.close();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(address + path));
    }

    private ObjectNode send(String method, String path, String contentType, String body, boolean repeatable) {
        HttpRequest request = request(path)
                .header("Content-Type", contentType)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body.getBytes(StandardCharsets.UTF_8)))
                .build();
        Runnable lastCheck = () -> {
            restoreDetector().checkAfterReconnect(this);
            fence.run();
        };
        return restoreDetector().write(path, () -> parse(sender.send(request, repeatable, lastCheck)));
    }

    /** A proxy's page of its own, or a body cut short, is no answer. The parser's words could quote a Secret. */
    private ObjectNode parse(HttpResponse<byte[]> response) {
        try {
            return Json.parse(RequestSender.body(response)) instanceof ObjectNode object ? object : Json.object();
        } catch (JacksonException _) {
            throw ApiException.unreachable(address, new IOException("what came back is not readable JSON"));
        }
    }
}
