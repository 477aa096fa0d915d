package dev.roundtrip.controller.http;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A minimal Vert.x, with one thread and no file cache. */
public final class EventLoop {
    private static final Logger LOG = LoggerFactory.getLogger(EventLoop.class);

    private EventLoop() {}

    /** Computes a response on a virtual thread, where it may block, and passes it to {@code then} on the event loop. */
    static void compute(RoutingContext request, Supplier<TextResponse> work, Consumer<TextResponse> then) {
        Context loop = request.vertx().getOrCreateContext();
        String path = request.normalizedPath();
        Thread.startVirtualThread(() -> {
            try {
                TextResponse response = work.get();
                loop.runOnContext(_ -> then.accept(response));
            } catch (RuntimeException | Error e) {
                LOG.error("Cannot answer {}", path, e);
                loop.runOnContext(_ -> then.accept(new TextResponse(500, "Internal error; see the controller's log.")));
            }
        });
    }

    public static Vertx start() {
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(1)
                .setInternalBlockingPoolSize(1)
                .setUseDaemonThread(true)
                .setFileSystemOptions(
                        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false)));
    }
}
