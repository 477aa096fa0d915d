package dev.roundtrip.controller.server;

import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The last resort for a fault that nothing else catches. Nobody knows what the thread was to do next, so only a restart
 * of the process is sure to make up for it, and {@code /healthz} fails from then on.
 */
public final class UncaughtErrorHandler implements Thread.UncaughtExceptionHandler {
    private final Function<Throwable, String> describe;
    private volatile @Nullable String first;

    /** @param describe puts a fault into words that hold no secret */
    public UncaughtErrorHandler(Function<Throwable, String> describe) {
        this.describe = describe;
    }

    @Override
    public void uncaughtException(Thread thread, Throwable fault) {
        // The election's fence throws this while the process is ending.
        if (fault instanceof CancellationException) {
            return;
        }
        String trouble = "the thread \"" + thread.getName() + "\" has died";
        if (first == null) {
            first = trouble;
        }
        LoggerFactory.getLogger(UncaughtErrorHandler.class)
                .atError()
                .addKeyValue("reason", "InternalError")
                .log("The controller must be restarted, since {}. {}", trouble, describe.apply(fault));
    }

    public Optional<String> trouble() {
        return Optional.ofNullable(first);
    }
}
