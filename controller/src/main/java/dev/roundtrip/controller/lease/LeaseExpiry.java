package dev.roundtrip.controller.lease;

import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A Lease expires once it has been seen unchanged for its duration. Its timestamps come from an untrusted clock. */
public final class LeaseExpiry {
    private final LongSupplier nanos;
    private @Nullable String version;
    private long since;
    private Duration duration;

    /** @param ifMissing how long to wait for a Lease that has never been seen */
    public LeaseExpiry(Duration ifMissing, LongSupplier nanos) {
        this.duration = ifMissing;
        this.nanos = nanos;
    }

    /** Zero once the Lease is free. A deleted Lease may still have a holder, who has not noticed yet. */
    public Duration left(Optional<Lease> seen) {
        String now = seen.map(Lease::version).orElse("");
        if (!now.equals(version)) {
            version = now;
            since = nanos.getAsLong();
            duration = seen.map(lease -> lease.holder().isEmpty() ? Duration.ZERO : lease.duration())
                    .orElse(duration);
        }
        Duration left = duration.minusNanos(nanos.getAsLong() - since);
        return left.isNegative() ? Duration.ZERO : left;
    }
}
