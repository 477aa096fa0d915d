package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Tells from regular looks at a loop whether it is stuck. It counts looks and not time, so a process that was paused
 * does not take its loops for stuck.
 */
public final class StallDetector {
    public static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    /** One minute. No message takes the loop more than a few seconds. */
    private static final int LOOKS_AT_LOOP = 12;

    /** Five minutes. A worker may compute for long, as when it renders, and may wait for any time. */
    private static final int LOOKS_AT_WORKER = 60;

    private long handled;
    private int looks;
    private Map<Long, Integer> workers = Map.of();

    /**
     * @param handledNow how many messages the loop has finished
     * @param hasWork whether a message is being handled or waits
     * @param computing the IDs of the workers that are not waiting for anything
     */
    public boolean isStuck(long handledNow, boolean hasWork, Collection<Long> computing) {
        looks = hasWork && handledNow == handled ? looks + 1 : 0;
        handled = handledNow;
        Map<Long, Integer> before = workers;
        workers = computing.stream().collect(Collectors.toMap(id -> id, id -> before.getOrDefault(id, 0) + 1));
        return looks >= LOOKS_AT_LOOP || workers.values().stream().anyMatch(count -> count >= LOOKS_AT_WORKER);
    }
}
