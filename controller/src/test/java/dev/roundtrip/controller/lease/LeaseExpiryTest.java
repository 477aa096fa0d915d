package dev.roundtrip.controller.lease;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LeaseExpiryTest {
    private static final LeaseCandidate OTHER =
            new LeaseCandidate("home", "roundtrip", "other", "", Duration.ofSeconds(15));

    private long seconds;
    private final LeaseExpiry expiry = new LeaseExpiry(Duration.ZERO, () -> seconds * 1_000_000_000);

    /** By a clock that is decades slow. */
    private static Optional<Lease> held(String version) {
        Lease lease = Lease.unwritten("roundtrip").heldBy(OTHER, Instant.EPOCH);
        lease.object().withObjectProperty("metadata").put("resourceVersion", version);
        return Optional.of(lease);
    }

    private long leftAt(long time, Optional<Lease> lease) {
        seconds = time;
        return expiry.left(lease).toSeconds();
    }

    @Test
    void eachRenewalCountsFromWhenItWasSeen() {
        assertThat(leftAt(0, held("1"))).isEqualTo(15);
        assertThat(leftAt(14, held("1"))).isEqualTo(1);
        assertThat(leftAt(16, held("2"))).isEqualTo(15);
        assertThat(leftAt(40, held("2"))).isZero();
    }

    @Test
    void aReleasedOrUnusedLeaseIsFreeAtOnce() {
        assertThat(leftAt(0, Optional.empty())).isZero();
        assertThat(leftAt(1, held("1"))).isEqualTo(15);
        assertThat(leftAt(2, held("2").map(Lease::released))).isZero();
    }

    @Test
    void deletingAHeldLeaseDoesNotFreeIt() {
        leftAt(0, held("1"));
        assertThat(leftAt(5, Optional.empty())).isEqualTo(15);
        assertThat(leftAt(20, Optional.empty())).isZero();
    }
}
