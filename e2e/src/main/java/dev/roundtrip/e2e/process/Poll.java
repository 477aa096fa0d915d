package dev.roundtrip.e2e.process;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for what another process brings about. */
public final class Poll {
    /** Far more than anything takes, so that a loaded machine fails nothing. */
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private Poll() {}

    /** Whether {@code condition} came to hold in time. */
    public static boolean until(BooleanSupplier condition) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        try {
            while (!condition.getAsBoolean()) {
                if (System.nanoTime() - deadline > 0) {
                    return false;
                }
                Thread.sleep(100);
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
