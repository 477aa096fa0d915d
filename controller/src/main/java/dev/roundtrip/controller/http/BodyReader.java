package dev.roundtrip.controller.http;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads raw request bodies for the signature check; Vert.x's BodyHandler does not keep the raw body of a form. Anyone
 * can send a body, so its size, its time and the total in memory are limited. Use it only on the event loop.
 */
final class BodyReader {
    static final int MAX_BODY = 25 << 20;

    private static final int MAX_TOTAL = 32 << 20;
    /** A body up to this size is accepted even above the total limit, so large ones cannot block a normal push. */
    static final int SMALL = 64 << 10;
    /** GitHub gives up after ten seconds. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private static final TextResponse TOO_LARGE =
            new TextResponse(413, "The body is larger than 25 MiB. Polling will find the push.");
    static final TextResponse BUSY = new TextResponse(429, "Too many deliveries at once. Polling will find the push.");

    private long total;

    /** Completes with the body. It never completes if the request was refused or timed out. */
    Future<byte[]> read(RoutingContext context) {
        HttpServerRequest request = context.request();
        Upload upload = new Upload(context);
        long deadline = context.vertx()
                .setTimer(TIMEOUT.toMillis(), _ -> request.connection().close());
        context.addEndHandler(_ -> {
            context.vertx().cancelTimer(deadline);
            upload.release();
        });
        Promise<byte[]> body = Promise.promise();
        request.handler(upload::add).endHandler(_ -> {
            if (!upload.released) {
                body.complete(upload.join());
            }
        });
        String declared = request.getHeader("Content-Length");
        if (declared != null && Long.parseLong(declared) > MAX_BODY) {
            TOO_LARGE.sendTo(context.response());
        }
        return body.future();
    }

    private final class Upload {
        private final RoutingContext context;
        private final List<Buffer> chunks = new ArrayList<>();
        private int size;
        private boolean released;

        Upload(RoutingContext context) {
            this.context = context;
        }

        /** The rest of a refused body is read and dropped, or the sender might miss the response. */
        void add(Buffer chunk) {
            if (released) {
                return;
            }
            chunks.add(chunk);
            size += chunk.length();
            total += chunk.length();
            if (size > MAX_BODY || (size > SMALL && total > MAX_TOTAL)) {
                (size > MAX_BODY ? TOO_LARGE : BUSY).sendTo(context.response());
                release();
            }
        }

        byte[] join() {
            byte[] body = new byte[size];
            int offset = 0;
            for (Buffer chunk : chunks) {
                chunk.getBytes(body, offset);
                offset += chunk.length();
            }
            chunks.clear();
            return body;
        }

        void release() {
            total -= size;
            size = 0;
            chunks.clear();
            released = true;
        }
    }
}
