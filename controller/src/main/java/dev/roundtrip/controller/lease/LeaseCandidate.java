package dev.roundtrip.controller.lease;

import java.time.Duration;

/**
 * A replica that wants a Lease.
 *
 * @param identity unique to this process, even across restarts of the same Pod
 * @param address the {@code host:port} at which other replicas reach it
 * @param duration how long others must wait after its last renewal
 */
public record LeaseCandidate(String namespace, String lease, String identity, String address, Duration duration) {}
