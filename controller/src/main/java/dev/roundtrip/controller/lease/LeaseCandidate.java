package dev.roundtrip.controller.lease;

import java.time.Duration;

/**
 * A replica that wants a Lease.
 *
 * @param identity no other process has it, not even the next one in the same Pod
 * @param address the {@code host:port} at which other replicas reach it
 * @param duration how long others must wait after its last renewal
 */
public record LeaseCandidate(String namespace, String lease, String identity, String address, Duration duration) {}
