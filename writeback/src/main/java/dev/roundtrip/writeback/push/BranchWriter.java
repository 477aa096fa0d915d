package dev.roundtrip.writeback.push;

import dev.roundtrip.git.GitException;
import dev.roundtrip.writeback.queue.CommitQueue;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that writes one branch with one set of credentials. */
public final class BranchWriter {
    /** Where a writer reports that a folder, or the writer itself, is done. */
    public interface Registry {
        void forget(TrackedFolder folder);

        /** Whether the writer has no folders and will be given none. */
        boolean retire(BranchWriter writer);
    }

    private static final Logger LOG = LoggerFactory.getLogger(BranchWriter.class);
    /** Lets related changes share a push. */
    private static final Duration GATHERING = Duration.ofMillis(5);

    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(1);

    private final BranchPusher publisher;
    private final String owner;
    private final WriterLimits limits;
    private final Registry registry;
    private final Set<TrackedFolder> folders = ConcurrentHashMap.newKeySet();
    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicBoolean checkAsked = new AtomicBoolean();
    private final AtomicBoolean hurried = new AtomicBoolean();

    /** Before JDK 25.0.3 a virtual thread may never wake from a short timed wait: bugs.openjdk.org/browse/JDK-8369227. */
    private final Thread thread =
            Thread.ofPlatform().daemon().name("state-writer").unstarted(this::run);

    private volatile boolean stopping;

    /** @param owner the remote's fingerprint */
    public BranchWriter(BranchPusher publisher, String owner, WriterLimits limits, Registry registry) {
        this.publisher = publisher;
        this.owner = owner;
        this.limits = limits;
        this.registry = registry;
    }

    public void start() {
        thread.start();
    }

    public void add(TrackedFolder folder) {
        folders.add(folder);
        wake();
    }

    public void remove(TrackedFolder folder) {
        folders.remove(folder);
    }

    public boolean isEmpty() {
        return folders.isEmpty();
    }

    public void wake() {
        wakeUps.release();
    }

    public void check() {
        checkAsked.set(true);
        wake();
    }

    /** Asks for a push without waiting for the push interval. */
    public void pushNow() {
        hurried.set(true);
        wake();
    }

    /** Asks for one last push. */
    public void stop() {
        stopping = true;
        wake();
    }

    /** Waits for the last push, and saves the commits that remain to disk. */
    public void awaitStop(Duration patience) {
        try {
            thread.join(patience);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        for (TrackedFolder folder : folders) {
            folder.queue().save(owner);
            giveUp(folder);
        }
        thread.interrupt();
    }

    private void run() {
        try {
            boolean last = false;
            while (!last && !(publisher.mayPush() && folders.isEmpty() && registry.retire(this))) {
                if (wakeUps.tryAcquire(publisher.timeUntilDue(LONGEST_SLEEP).toNanos(), TimeUnit.NANOSECONDS)) {
                    Thread.sleep(GATHERING);
                    wakeUps.drainPermits();
                }
                last = stopping;
                work(last);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void work(boolean last) throws InterruptedException {
        try {
            publisher.run(folders, checkAsked.getAndSet(false), hurried.getAndSet(false) || last);
        } catch (RuntimeException | Error fault) {
            publisher.onFault(folders, fault);
        }
        try {
            if (publisher.isFailing()) {
                boundQueue();
            }
            folders.forEach(this::tidy);
        } catch (RuntimeException | Error fault) {
            publisher.onFault(folders, fault);
        }
    }

    /** Collapses queues until they are within the limits, starting with the folder that has the most commits. */
    private void boundQueue() {
        record Load(TrackedFolder folder, int commits, long bytes) {}
        List<Load> loads = folders.stream()
                .map(folder ->
                        new Load(folder, folder.queue().size(), folder.queue().bytes()))
                .sorted(Comparator.comparingInt(Load::commits).reversed())
                .toList();
        int commits = loads.stream().mapToInt(Load::commits).sum();
        long bytes = loads.stream().mapToLong(Load::bytes).sum();
        for (Load load : loads) {
            CommitQueue backlog = load.folder().queue();
            if ((commits > limits.queuedCommits() || bytes > limits.queuedBytes())
                    && load.commits() > 2
                    && backlog.tryLock()) {
                LOG.warn(
                        "The queue is full, so {} commits of {} become one.",
                        load.commits(),
                        load.folder().id().path());
                backlog.collapse();
                backlog.unlock();
                commits -= load.commits() - backlog.size();
                bytes -= load.bytes() - backlog.bytes();
            }
        }
    }

    private void tidy(TrackedFolder folder) {
        CommitQueue backlog = folder.queue();
        if (folder.isAbandoned() && backlog.tryLock()) {
            giveUp(folder);
            backlog.discard();
            backlog.unlock();
        }
        // Check isClosed before the size, because the last commits are added just before the folder is closed.
        boolean done = folder.isClosed() && backlog.size() == 0;
        backlog.saveIfDue(owner);
        if (done) {
            folders.remove(folder);
            registry.forget(folder);
            folder.finished().complete(null);
        }
    }

    private static void giveUp(TrackedFolder folder) {
        folder.finished()
                .completeExceptionally(
                        new GitException("The last commits of " + folder.id().path() + " were not pushed."));
    }
}
