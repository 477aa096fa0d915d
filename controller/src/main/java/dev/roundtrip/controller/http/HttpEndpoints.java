package dev.roundtrip.controller.http;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /healthz}, {@code /readyz}, {@code /metrics} and {@code POST /webhook/github} from one event loop. The
 * suppliers are called on virtual threads, so they may block.
 */
public final class HttpEndpoints implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpEndpoints.class);
    private static final Pattern LISTEN = Pattern.compile("(?:\\[(?<ipv6>[^]]+)]|(?<host>[^:]*)):(?<port>\\d{1,5})");
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
    private static final TextResponse OK = new TextResponse(200, "ok");
    private static final Executor OFF_LOOP = Thread::startVirtualThread;

    private final Vertx vertx;
    private final int port;

    private HttpEndpoints(Vertx vertx, int port) {
        this.vertx = vertx;
        this.port = port;
    }

    /**
     * @param listen {@code host:port}; no host means every interface, and port 0 any free port
     * @param trouble why only a restart can help, if that is so
     * @param metrics in Prometheus' text format
     * @param leaders by Lease, the {@code host:port} of each other replica that a webhook is passed on to
     * @throws IOException if the address is malformed or cannot be bound
     */
    public static HttpEndpoints start(
            String listen,
            Supplier<Optional<String>> trouble,
            Supplier<Readiness> readiness,
            Supplier<String> metrics,
            Supplier<List<WebhookTarget>> targets,
            Supplier<Map<String, String>> leaders)
            throws IOException {
        SocketAddress address = address(listen);
        Vertx vertx = EventLoop.start();
        WebhookHandler webhook = new WebhookHandler(targets, OFF_LOOP);
        WebhookForwarder relay = new WebhookForwarder(leaders);
        WebhookReceiver deliveries = new WebhookReceiver(
                (headers, signature, body) -> {
                    String event = headers.get("X-GitHub-Event");
                    TextResponse own = webhook.deliver(event, signature, body);
                    return headers.contains(WebhookForwarder.FORWARDED)
                            ? own
                            : relay.forward(own, event, signature, body);
                },
                OFF_LOOP,
                System::nanoTime);
        Router router = Router.router(vertx);
        // The loops run on virtual threads, which all stop if those that cannot unmount hold every carrier.
        router.get("/healthz").handler(context -> answer(context, () -> health(trouble.get())));
        router.get("/readyz").handler(context -> answer(context, () -> probe(readiness.get())));
        router.get("/metrics")
                .handler(context -> answer(context, () -> new TextResponse(200, PROMETHEUS_TEXT, metrics.get())));
        router.post("/webhook/github").handler(deliveries::receive);
        try {
            HttpServer server = vertx.createHttpServer(new HttpServerOptions()
                            .setHttp2ClearTextEnabled(false)
                            .setHandle100ContinueAutomatically(true)
                            .setIdleTimeout(60))
                    .connectionHandler(deliveries::connected)
                    .requestHandler(router)
                    .listen(address)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            return new HttpEndpoints(vertx, server.actualPort());
        } catch (CompletionException e) {
            vertx.close().await();
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw new IOException(
                    "Cannot listen on " + listen + ": " + cause.getMessage()
                            + ". Choose another address with --listen.",
                    cause);
        }
    }

    private static SocketAddress address(String listen) throws IOException {
        Matcher parts = LISTEN.matcher(listen);
        if (!parts.matches() || Integer.parseInt(parts.group("port")) > 65535) {
            throw new IOException("\"" + listen
                    + "\" is not an address to listen on. Give --listen one such as :8080 or 127.0.0.1:8080.");
        }
        String host = parts.group("ipv6") == null ? parts.group("host") : parts.group("ipv6");
        return SocketAddress.inetSocketAddress(
                Integer.parseInt(parts.group("port")), host.isEmpty() ? "0.0.0.0" : host);
    }

    private static TextResponse health(Optional<String> trouble) {
        return trouble.map(why -> new TextResponse(503, "not healthy: " + why)).orElse(OK);
    }

    private static TextResponse probe(Readiness readiness) {
        return new TextResponse(readiness.ready() ? 200 : 503, readiness.text());
    }

    private static void answer(RoutingContext context, Supplier<TextResponse> work) {
        Context loop = context.vertx().getOrCreateContext();
        String path = context.normalizedPath();
        OFF_LOOP.execute(() -> {
            TextResponse answer = attempt(path, work);
            loop.runOnContext(_ -> answer.sendTo(context.response()));
        });
    }

    private static TextResponse attempt(String path, Supplier<TextResponse> work) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            LOG.error("Cannot answer {}", path, e);
            return TextResponse.FAULT;
        }
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
