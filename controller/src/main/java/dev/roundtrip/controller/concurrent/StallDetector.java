package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Detects a stuck loop by checking it regularly. It counts checks and not time, so that a process that was paused does
 * not report its loops as stuck.
 */
public final class StallDetector {
    public static final Duration INTERVAL = Duration.ofSeconds(5);

    /** One minute. No message takes the loop more than a few seconds. */
    private static final int MAX_LOOP_CHECKS = 12;

    /** Five minutes of computing. A render may take long, and the time that a worker spends waiting does not count. */
    private static final int MAX_WORKER_CHECKS = 60;

    private long handled;
    private int stuckChecks;
    private Map<Long, Integer> workers = Map.of();

    /**
     * @param handledNow how many messages the loop has finished
     * @param hasWork whether a message is being handled or is waiting
     * @param computing the IDs of the workers that are not blocked
     */
    public boolean isStuck(long handledNow, boolean hasWork, Collection<Long> computing) {
        stuckChecks = hasWork && handledNow == handled ? stuckChecks + 1 : 0;
        handled = handledNow;
        Map<Long, Integer> before = workers;
        workers = computing.stream().collect(Collectors.toMap(id -> id, id -> before.getOrDefault(id, 0) + 1));
        return stuckChecks >= MAX_LOOP_CHECKS
                || workers.values().stream().anyMatch(count -> count >= MAX_WORKER_CHECKS);
    }
}
