package dev.roundtrip.writeback.queue;

import dev.roundtrip.writeback.model.PushLag;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A folder's commits that are not pushed yet, numbered in order. It outlives a change of settings, so two writers can
 * meet here: only the one that has {@linkplain #claim claimed} it may seal, settle or collapse.
 */
public final class CommitQueue {
    private static final long LIGHT = 32 << 10;
    private static final Duration BETWEEN_SAVES = Duration.ofSeconds(1);

    private final QueueFiles spool;
    private final Countdown savePause = new Countdown(Clock.systemUTC());
    private final Semaphore tryLock = new Semaphore(1);
    private final NavigableMap<Long, PendingCommit> commits = new TreeMap<>();
    private long newest;
    /** Commits up to this number may be on the server already, so nothing folds into them. */
    private long sealed;

    private @Nullable PushAttempt attempt;
    private boolean unsaved;

    /** When the oldest commit was made that a collapse has merged into the first. */
    private @Nullable Instant collapsedSince;

    /** What the commits were made under; null if that is not known. */
    private @Nullable PrivacySettings disclosure;

    /** Whether the settings have changed since the commits were sealed. */
    private boolean outdated;

    /** Whether commits were dropped for a new rule, and no resync has made up for them yet. */
    private boolean lacksResync;

    public CommitQueue(QueueFiles spool) {
        this.spool = spool;
        QueueFiles.Content saved = spool.load();
        commits.putAll(saved.commits());
        attempt = saved.attempt();
        disclosure = saved.disclosure();
        sealed = attempt == null ? 0 : attempt.last();
        newest = Math.max(sealed, commits.isEmpty() ? 0 : commits.lastKey());
    }

    /** Goes by new settings from here on. */
    public synchronized void useSettings(PrivacySettings next) {
        dropUnlessMadeUnder(next.rules());
        outdated |= !next.equals(disclosure);
        unsaved |= !next.equals(disclosure);
        disclosure = next;
    }

    public synchronized boolean isMadeUnder(Set<String> rules) {
        return disclosure != null && disclosure.rules().containsAll(rules);
    }

    /** Commits may show what a newer rule hides. The resync that follows the opening of a folder takes their place. */
    public synchronized void dropUnlessMadeUnder(Set<String> rules) {
        if (!isMadeUnder(rules) && !commits.isEmpty()) {
            commits.clear();
            collapsedSince = null;
            outdated = true;
            lacksResync = true;
            unsaved = true;
        }
    }

    public synchronized boolean isOutdated() {
        return outdated;
    }

    public synchronized boolean allowsPublic() {
        return disclosure != null && disclosure.allowPublic();
    }

    /** Whether the GitSync was deleted, under settings that are known. */
    public synchronized boolean hasEnded() {
        return disclosure != null
                && !commits.isEmpty()
                && commits.lastEntry().getValue().isEnd();
    }

    public synchronized boolean lacksResync() {
        return lacksResync;
    }

    synchronized void add(PendingCommit commit) {
        lacksResync &= commit.scope() != PendingCommit.Scope.WHOLE;
        if (!CommitFolding.fold(commit, commits.tailMap(sealed, false))) {
            commits.put(++newest, commit);
        }
        unsaved = true;
    }

    public synchronized int size() {
        return commits.size();
    }

    public synchronized PushLag lag() {
        return commits.isEmpty()
                ? PushLag.NONE
                : new PushLag(
                        commits.size(),
                        Optional.of(
                                collapsedSince != null
                                        ? collapsedSince
                                        : commits.firstEntry().getValue().time()));
    }

    public synchronized long bytes() {
        return commits.values().stream().mapToLong(PendingCommit::bytes).sum();
    }

    public boolean tryLock() {
        return tryLock.tryAcquire();
    }

    public synchronized void unlock() {
        sealed = attempt == null ? 0 : attempt.last();
        tryLock.release();
    }

    synchronized List<PendingCommit> seal() {
        sealed = newest;
        outdated = false;
        return List.copyOf(commits.values());
    }

    public synchronized Optional<PushAttempt> attempt() {
        return Optional.ofNullable(attempt);
    }

    /** Notes that the sealed commits are about to be pushed, on disk too if a restart would find any of them there. */
    public void attempting(String base, String head, String tree, String owner) {
        synchronized (this) {
            attempt = new PushAttempt(base, head, tree, sealed);
            unsaved = true;
        }
        if (!spool.isEmpty()) {
            save(owner);
        }
    }

    /** @param done whether the sealed commits are dealt with, or have to be made again */
    public synchronized void settle(boolean done) {
        if (done) {
            commits.headMap(sealed, true).clear();
            collapsedSince = null;
        }
        sealed = 0;
        attempt = null;
        unsaved = true;
    }

    public synchronized void discard() {
        sealed = newest;
        settle(true);
    }

    /** Gives up the history, but not the state that it leads to. */
    public synchronized void collapse() {
        List<PendingCommit> collapsed = PendingCommit.collapse(List.copyOf(commits.values()));
        Instant since = lag().since().orElse(null);
        discard();
        collapsedSince = since;
        collapsed.forEach(this::add);
    }

    /** A change that folds into a commit has all of that written again, so a heavy backlog waits its turn. */
    public void saveIfDue(String owner) {
        if (savePause.isOver() || bytes() < LIGHT) {
            savePause.start(BETWEEN_SAVES);
            save(owner);
        }
    }

    /** Brings the copy on disk up to date, without holding up those who add. */
    public void save(String owner) {
        synchronized (spool) {
            QueueFiles.Content content;
            synchronized (this) {
                if (!unsaved) {
                    return;
                }
                unsaved = false;
                content = new QueueFiles.Content(new TreeMap<>(commits), attempt, disclosure);
            }
            spool.save(content, owner);
        }
    }
}
