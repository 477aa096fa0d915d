package dev.roundtrip.e2e.process;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for a condition that another process makes true. */
public final class Poll {
    /** Far more than anything takes, so that a loaded machine fails nothing. */
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private Poll() {}

    /** Returns whether {@code condition} became true in time. */
    public static boolean until(BooleanSupplier condition) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            pause(Duration.ofMillis(100));
        }
        return true;
    }

    public static void pause(Duration time) {
        Unchecked.get(() -> {
            Thread.sleep(time);
            return time;
        });
    }
}
