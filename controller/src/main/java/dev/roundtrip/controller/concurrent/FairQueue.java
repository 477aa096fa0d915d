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
 * Decides whose job starts next. A free slot goes to the owner that holds the fewest, so a lone owner can use them all.
 *
 * <p>A running job cannot be taken back, and one that hangs keeps its slot. So a job that has run for longer than the
 * patience counts as stalled, and another may start in its place: the first of an owner that holds none, or one of a
 * few of an owner whose jobs end promptly. An owner whose jobs hang therefore adds one job to the total, and no more.
 *
 * @param <J> a job, which equals no other
 */
public final class FairQueue<J> {
    /**
     * @param usual how many jobs run at once while none is stalled
     * @param most how many may run at once, stalled ones included
     */
    public record Limits(int usual, int most, Duration patience) {}

    /** What an owner whose jobs end promptly may hold while stalled jobs fill the usual slots. */
    private static final int FEW = 4;

    private final class Owner {
        final String name;
        final SequencedSet<J> waiting = new LinkedHashSet<>();
        int running;
        int stalled;
        boolean prompt;

        /** When it was last served or began to wait, by {@link #turns}. */
        long turn = turns++;

        Owner(String name) {
            this.name = name;
        }
    }

    private final Limits limits;
    private final Map<String, Owner> owners = new HashMap<>();
    private final Map<J, Owner> jobs = new HashMap<>();

    /** The owners that have a job waiting. One must be taken out before its count or its turn changes. */
    private final TreeSet<Owner> queue = new TreeSet<>(
            Comparator.<Owner>comparingInt(owner -> owner.running).thenComparingLong(owner -> owner.turn));

    /** When each running job that is not stalled began, oldest first. */
    private final LinkedHashMap<J, Long> fresh = new LinkedHashMap<>();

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
        age(nanos);
        Owner owner = jobs.remove(job);
        if (owner == null) {
            return;
        }
        queue.remove(owner);
        if (!owner.waiting.remove(job)) {
            owner.prompt = fresh.remove(job) != null;
            owner.stalled -= owner.prompt ? 0 : 1;
            owner.running--;
            running--;
        }
        if (!owner.waiting.isEmpty()) {
            queue.add(owner);
        } else if (owner.running == 0) {
            owners.remove(owner.name);
        }
    }

    /** The jobs that start now. While {@link #hasWaiting}, time alone can change the answer. */
    public List<J> start(long nanos) {
        age(nanos);
        List<J> started = new ArrayList<>();
        for (Owner owner = next(); owner != null; owner = next()) {
            queue.remove(owner);
            J job = owner.waiting.removeFirst();
            owner.running++;
            owner.turn = turns++;
            running++;
            fresh.put(job, nanos);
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
        if (running >= limits.most() || fresh.size() >= limits.usual()) {
            return null;
        }
        for (Owner owner : queue) {
            if (running < limits.usual()
                    || owner.running == 0
                    || (owner.prompt && owner.stalled == 0 && owner.running < FEW)) {
                return owner;
            }
        }
        return null;
    }

    private void age(long nanos) {
        while (!fresh.isEmpty()
                && nanos - fresh.firstEntry().getValue() >= limits.patience().toNanos()) {
            Objects.requireNonNull(jobs.get(fresh.pollFirstEntry().getKey())).stalled++;
        }
    }
}
