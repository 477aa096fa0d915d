package dev.roundtrip.controller.server;

import dev.roundtrip.controller.concurrent.InternalErrors;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Handles an error that nothing else catches. What the thread left undone is unknown, and only a restart of the process
 * is sure to make up for it, so {@code /healthz} fails from then on.
 */
public final class UncaughtErrorHandler implements Thread.UncaughtExceptionHandler {
    private volatile @Nullable String first;

    @Override
    public void uncaughtException(Thread thread, Throwable error) {
        // The election's fence throws this while the process is ending.
        if (error instanceof CancellationException) {
            return;
        }
        String trouble = "the thread \"" + thread.getName() + "\" has died";
        if (first == null) {
            first = trouble;
        }
        LoggerFactory.getLogger(UncaughtErrorHandler.class)
                .atError()
                .addKeyValue("reason", "InternalError")
                .log("The controller must be restarted, since {}. {}", trouble, InternalErrors.describe(error));
    }

    public Optional<String> trouble() {
        return Optional.ofNullable(first);
    }
}
