package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose job starts next. A free slot goes to the owner with the fewest running jobs, so a single owner can use
 * all slots.
 *
 * <p>A running job cannot be preempted, and one that hangs keeps its slot. So a job that has run for too long counts as
 * stalled, and an extra job may start in its place. That must be an owner's only running job, or one of a few of an
 * owner whose jobs finish quickly. An owner whose jobs hang therefore adds at most one job to the total.
 *
 * @param <J> a job. No two jobs may be equal
 */
public final class FairQueue<J> {
    /**
     * @param normal how many jobs run at once while none is stalled
     * @param max how many may run at once, including stalled ones
     */
    public record Limits(int normal, int max, Duration stallAfter) {}

    /** How many jobs an owner with fast jobs may run while stalled jobs fill the normal slots. */
    private static final int MAX_BESIDE_STALLED = 4;

    private final class Owner {
        final String name;
        final SequencedSet<J> waiting = new LinkedHashSet<>();
        int running;
        int stalled;
        boolean lastJobWasFast;

        /** When it was last served or began to wait, by {@link #turns}. */
        long turn = turns++;

        Owner(String name) {
            this.name = name;
        }
    }

    private final Limits limits;
    private final Map<String, Owner> owners = new HashMap<>();
    private final Map<J, Owner> jobs = new HashMap<>();

    /** The owners that have a job waiting. An owner must be removed before its count or its turn changes. */
    private final TreeSet<Owner> queue = new TreeSet<>(
            Comparator.<Owner>comparingInt(owner -> owner.running).thenComparingLong(owner -> owner.turn));

    /** When each running job that is not stalled began, oldest first. */
    private final LinkedHashMap<J, Long> startTimes = new LinkedHashMap<>();

    private int running;
    private long turns;

    public FairQueue(Limits limits) {
        this.limits = limits;
    }

    public void add(String owner, J job) {
        Owner known = owners.computeIfAbsent(owner, Owner::new);
        jobs.put(job, known);
        known.waiting.add(job);
        queue.add(known);
    }

    /** The job has ended, or no longer wants to start. A job that is not known is ignored. */
    public void remove(J job, long nanos) {
        markStalled(nanos);
        Owner owner = jobs.remove(job);
        if (owner == null) {
            return;
        }
        queue.remove(owner);
        if (!owner.waiting.remove(job)) {
            owner.lastJobWasFast = startTimes.remove(job) != null;
            owner.stalled -= owner.lastJobWasFast ? 0 : 1;
            owner.running--;
            running--;
        }
        if (!owner.waiting.isEmpty()) {
            queue.add(owner);
        } else if (owner.running == 0) {
            owners.remove(owner.name);
        }
    }

    /** Returns the jobs that start now. While jobs are waiting, call it regularly, because a running job may stall. */
    public List<J> start(long nanos) {
        markStalled(nanos);
        List<J> started = new ArrayList<>();
        for (Owner owner = next(); owner != null; owner = next()) {
            queue.remove(owner);
            J job = owner.waiting.removeFirst();
            owner.running++;
            owner.turn = turns++;
            running++;
            startTimes.put(job, nanos);
            started.add(job);
            if (!owner.waiting.isEmpty()) {
                queue.add(owner);
            }
        }
        return started;
    }

    public boolean hasWaiting() {
        return !queue.isEmpty();
    }

    private @Nullable Owner next() {
        if (running >= limits.max() || startTimes.size() >= limits.normal()) {
            return null;
        }
        for (Owner owner : queue) {
            if (running < limits.normal()
                    || owner.running == 0
                    || (owner.lastJobWasFast && owner.stalled == 0 && owner.running < MAX_BESIDE_STALLED)) {
                return owner;
            }
        }
        return null;
    }

    private void markStalled(long nanos) {
        while (!startTimes.isEmpty()
                && nanos - startTimes.firstEntry().getValue()
                        >= limits.stallAfter().toNanos()) {
            Objects.requireNonNull(jobs.get(startTimes.pollFirstEntry().getKey())).stalled++;
        }
    }
}
