package dev.roundtrip.controller.http;

import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes webhook requests from anyone, at a bounded cost. Only hashing a body shows whether it is real, so one of the
 * usual size is hashed even in a flood, and only large ones are turned away unchecked. Used on the event loop only.
 */
final class WebhookReceiver {
    static final int UNVERIFIED_BURST = 100;
    static final int CONNECTIONS = 256;

    private static final Logger LOG = LoggerFactory.getLogger(WebhookReceiver.class);
    private static final int UNVERIFIED_PER_SECOND = 10;
    private static final int LARGE_PER_SECOND = 5 << 20;

    /** Verifies a delivery and acts on it. It may block. */
    interface Handler {
        TextResponse deliver(MultiMap headers, WebhookSignature signature, byte[] body);
    }

    private final Handler handler;
    private final Executor offLoop;
    private final BodyReader uploads = new BodyReader();
    private final TokenBucket unverified;

    /** In bytes, which a body that verifies gets back. */
    private final TokenBucket large;

    /** The one that began a delivery longest ago, or none yet, is first. */
    private final SequencedSet<HttpConnection> connections = new LinkedHashSet<>();

    private int checking;
    private long checkingBytes;

    WebhookReceiver(Handler handler, Executor offLoop, LongSupplier nanos) {
        this.handler = handler;
        this.offLoop = offLoop;
        this.unverified = new TokenBucket(UNVERIFIED_BURST, UNVERIFIED_PER_SECOND, nanos);
        this.large = new TokenBucket(2L * BodyReader.LARGEST, LARGE_PER_SECOND, nanos);
    }

    /** Past the limit the oldest connection goes and not the newest, so that idle ones cannot lock anybody out. */
    void connected(HttpConnection connection) {
        connections.add(connection);
        connection.closeHandler(_ -> connections.remove(connection));
        if (connections.size() > CONNECTIONS) {
            connections.removeFirst().close();
        }
    }

    void receive(RoutingContext context) {
        if (connections.contains(context.request().connection())) {
            connections.addLast(context.request().connection());
        }
        Optional<WebhookSignature> signature =
                WebhookSignature.parse(context.request().getHeader("X-Hub-Signature-256"));
        if (signature.isEmpty()) {
            send(WebhookHandler.UNVERIFIED, context.response());
        } else {
            uploads.read(context).onSuccess(body -> check(context, signature.get(), body));
        }
    }

    private void check(RoutingContext context, WebhookSignature signature, byte[] body) {
        int weight = body.length > BodyReader.SMALL ? body.length : 0;
        // A sender that hangs up no longer counts as a connection or an upload, but its body is still held here.
        if (checking >= CONNECTIONS || checkingBytes + weight > BodyReader.LARGEST || !large.take(weight)) {
            BodyReader.BUSY.retryAfter(large.secondsUntil(weight)).sendTo(context.response());
            return;
        }
        checking++;
        checkingBytes += weight;
        MultiMap headers = context.request().headers();
        Context loop = context.vertx().getOrCreateContext();
        offLoop.execute(() -> {
            TextResponse answer = attempt(headers, signature, body);
            loop.runOnContext(_ -> {
                checking--;
                checkingBytes -= weight;
                large.giveBack(WebhookHandler.isUnverified(answer) ? 0 : weight);
                send(answer, context.response());
            });
        });
    }

    private TextResponse attempt(MultiMap headers, WebhookSignature signature, byte[] body) {
        try {
            return handler.deliver(headers, signature, body);
        } catch (RuntimeException | Error e) {
            LOG.error("Cannot answer a webhook", e);
            return TextResponse.FAULT;
        }
    }

    private void send(TextResponse answer, HttpServerResponse response) {
        boolean flood = answer.equals(WebhookHandler.UNVERIFIED) && !unverified.take(1);
        (flood ? WebhookHandler.FLOOD : answer).sendTo(response);
    }
}
