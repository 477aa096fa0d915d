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
 * Collects raw request bodies, which a signature covers and Vert.x's own handler does not keep for forms. Anyone can
 * send one, so their size, their sum and their time are all bounded. Used on the event loop only.
 */
final class BodyReader {
    static final int LARGEST = 25 << 20;

    private static final int LARGEST_SUM = 32 << 20;
    /** A body this small is taken even when others have used up the sum, so that they cannot crowd out a usual push. */
    static final int SMALL = 64 << 10;
    /** GitHub gives up after ten seconds. */
    private static final Duration SLOWEST = Duration.ofSeconds(30);

    private static final TextResponse TOO_LARGE =
            new TextResponse(413, "The body is larger than 25 MiB. Polling will find the push.");
    static final TextResponse BUSY = new TextResponse(429, "Too many deliveries at once. Polling will find the push.");

    private long held;

    /** Completes with the body, unless the request had to be answered or dropped here. */
    Future<byte[]> read(RoutingContext context) {
        HttpServerRequest request = context.request();
        Upload upload = new Upload(context);
        long deadline = context.vertx()
                .setTimer(SLOWEST.toMillis(), _ -> request.connection().close());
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
        if (declared != null && Long.parseLong(declared) > LARGEST) {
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

        /** The rest of a refused body is read and dropped, since closing early can keep the answer from the sender. */
        void add(Buffer chunk) {
            if (released) {
                return;
            }
            chunks.add(chunk);
            size += chunk.length();
            held += chunk.length();
            if (size > LARGEST || (size > SMALL && held > LARGEST_SUM)) {
                (size > LARGEST ? TOO_LARGE : BUSY).sendTo(context.response());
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
            held -= size;
            size = 0;
            chunks.clear();
            released = true;
        }
    }
}
