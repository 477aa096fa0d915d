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
final class Deliveries {
    static final int UNVERIFIED_BURST = 100;
    static final int CONNECTIONS = 256;

    private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);
    private static final int UNVERIFIED_PER_SECOND = 10;
    private static final int LARGE_PER_SECOND = 5 << 20;

    /** Verifies a delivery and acts on it. It may block. */
    interface Handler {
        Answer deliver(MultiMap headers, Signature signature, byte[] body);
    }

    private final Handler handler;
    private final Executor offLoop;
    private final Uploads uploads = new Uploads();
    private final Allowance unverified;

    /** In bytes, which a body that verifies gets back. */
    private final Allowance large;

    /** The one that began a delivery longest ago, or none yet, is first. */
    private final SequencedSet<HttpConnection> connections = new LinkedHashSet<>();

    private int checking;
    private long checkingBytes;

    Deliveries(Handler handler, Executor offLoop, LongSupplier nanos) {
        this.handler = handler;
        this.offLoop = offLoop;
        this.unverified = new Allowance(UNVERIFIED_BURST, UNVERIFIED_PER_SECOND, nanos);
        this.large = new Allowance(2L * Uploads.LARGEST, LARGE_PER_SECOND, nanos);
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
        Optional<Signature> signature = Signature.parse(context.request().getHeader("X-Hub-Signature-256"));
        if (signature.isEmpty()) {
            send(Webhook.UNVERIFIED, context.response());
        } else {
            uploads.read(context).onSuccess(body -> check(context, signature.get(), body));
        }
    }

    private void check(RoutingContext context, Signature signature, byte[] body) {
        int weight = body.length > Uploads.SMALL ? body.length : 0;
        // A sender that hangs up no longer counts as a connection or an upload, but its body is still held here.
        if (checking >= CONNECTIONS || checkingBytes + weight > Uploads.LARGEST || !large.take(weight)) {
            Uploads.BUSY.retryAfter(large.secondsUntil(weight)).sendTo(context.response());
            return;
        }
        checking++;
        checkingBytes += weight;
        MultiMap headers = context.request().headers();
        Context loop = context.vertx().getOrCreateContext();
        offLoop.execute(() -> {
            Answer answer = attempt(headers, signature, body);
            loop.runOnContext(_ -> {
                checking--;
                checkingBytes -= weight;
                large.giveBack(Webhook.isUnverified(answer) ? 0 : weight);
                send(answer, context.response());
            });
        });
    }

    private Answer attempt(MultiMap headers, Signature signature, byte[] body) {
        try {
            return handler.deliver(headers, signature, body);
        } catch (RuntimeException | Error e) {
            LOG.error("Cannot answer a webhook", e);
            return Answer.FAULT;
        }
    }

    private void send(Answer answer, HttpServerResponse response) {
        boolean flood = answer.equals(Webhook.UNVERIFIED) && !unverified.take(1);
        (flood ? Webhook.FLOOD : answer).sendTo(response);
    }
}
