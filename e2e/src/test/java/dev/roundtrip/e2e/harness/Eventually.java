package dev.roundtrip.e2e.harness;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.awaitility.core.ThrowingRunnable;

/** Retries assertions. {@code -Droundtrip.patience=SECONDS} makes a failing story end sooner. */
public final class Eventually {
    /** Longer than the controller's longest back-off, 30 s, with a margin for a loaded machine. */
    private static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("roundtrip.patience", 60));

    private Eventually() {}

    public static void eventually(ThrowingRunnable assertions) {
        await().atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertions);
    }

    /** The first value that {@code asserting} gives without a failed assertion. */
    public static <T> T eventuallyGet(Supplier<T> asserting) {
        var value = new AtomicReference<T>();
        eventually(() -> value.set(asserting.get()));
        return value.get();
    }
}
