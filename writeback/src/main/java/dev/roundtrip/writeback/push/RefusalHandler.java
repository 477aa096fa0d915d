package dev.roundtrip.writeback.push;

import dev.roundtrip.git.GitException;
import dev.roundtrip.writeback.queue.Countdown;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps other folders recording when the host refuses one folder's content. It bisects a refused push to find that
 * folder, pushes it in isolation from then on, and replaces its queued commits with one resync. Only the writer's
 * thread uses it.
 */
final class RefusalHandler {
    interface Push {
        /** @param asResync whether to push each queue as one commit, which replaces the queue if it is accepted */
        Optional<RefusedPush> of(List<TrackedFolder> folders, boolean asResync)
                throws GitException, IOException, InterruptedException;
    }

    /** A folder that was refused when pushed alone. */
    private static final class Isolation {
        final Countdown backoff;

        /** Until this is over, an unclear refusal may be a hook's temporary failure, so the history is kept. */
        final Countdown grace;

        int failures;

        /** The folder's tree id in the last resync that was also refused. */
        String refusedTree = "";

        Isolation(Clock clock) {
            backoff = new Countdown(clock);
            grace = new Countdown(clock);
            grace.start(GRACE);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(RefusalHandler.class);

    /** Enough to find one folder among a thousand. It limits the load on a host whose hook refuses everything. */
    private static final int MOST_PUSHES_IN_A_ROUND = 24;

    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Clock clock;
    private final Duration pushInterval;
    private final Map<TrackedFolder, Isolation> isolated = new HashMap<>();
    private int pushesLeft;

    RefusalHandler(Clock clock, Duration pushInterval) {
        this.clock = clock;
        this.pushInterval = pushInterval;
    }

    /** @throws GitException if the host would accept no commit at all. Every queue then stays as it is */
    void deliver(List<TrackedFolder> due, Push push) throws GitException, IOException, InterruptedException {
        pushesLeft = MOST_PUSHES_IN_A_ROUND;
        List<TrackedFolder> retries = due.stream()
                .filter(folder -> isolated.containsKey(folder)
                        && isolated.get(folder).backoff.isOver())
                .toList();
        pushTogether(
                due.stream().filter(folder -> !isolated.containsKey(folder)).toList(), push);
        for (TrackedFolder folder : retries) {
            if (pushesLeft > 0 && isolated.containsKey(folder)) {
                retry(folder, push);
            }
        }
    }

    /** Forgets the folders that have been recorded, blocked or replaced. */
    void retain(Collection<TrackedFolder> folders) {
        isolated.keySet().removeIf(folder -> !folders.contains(folder) || !folder.needsWork());
    }

    /** Ends the backoffs, because someone may have changed the host's rules. */
    void retryNow() {
        isolated.values().forEach(isolation -> {
            isolation.backoff.start(Duration.ZERO);
            isolation.refusedTree = "";
        });
    }

    boolean hasRefusals() {
        return !isolated.isEmpty();
    }

    private void pushTogether(List<TrackedFolder> folders, Push push)
            throws GitException, IOException, InterruptedException {
        RefusedPush refusal =
                folders.isEmpty() ? null : attempt(folders, false, push).orElse(null);
        if (refusal == null) {
            return;
        }
        List<TrackedFolder> candidates = List.copyOf(refusal.trees().keySet());
        if (candidates.size() == 1) {
            TrackedFolder folder = candidates.getFirst();
            isolated.put(folder, new Isolation(clock));
            if (refusal.cause() == RefusalCause.CONTENT) {
                replaceHistory(folder, refusal, push);
            } else {
                // Retry first, so that a hook that fails only once does not cost the history.
                retry(folder, push);
            }
            return;
        }
        int half = candidates.size() / 2;
        for (List<TrackedFolder> part :
                List.of(candidates.subList(0, half), candidates.subList(half, candidates.size()))) {
            if (pushesLeft > 0) {
                pushTogether(part, push);
            } else {
                part.forEach(folder -> folder.failed(refusal.message()));
            }
        }
    }

    private void retry(TrackedFolder folder, Push push) throws GitException, IOException, InterruptedException {
        boolean asResync = folder.isContentRefused();
        RefusedPush refusal = attempt(List.of(folder), asResync, push).orElse(null);
        if (refusal == null) {
            isolated.remove(folder);
            if (!asResync) {
                // The refusal was temporary, so the other folders that got one can share a push again.
                isolated.keySet().removeIf(other -> !other.isContentRefused());
            }
        } else if (asResync) {
            backOff(folder, refusal);
        } else {
            replaceHistory(folder, refusal, push);
        }
    }

    /**
     * Tries a resync in place of the queued commits. If the cause is unclear, this is also the test: if the resync is
     * accepted, the history's content was at fault. If it is refused too, the history stays queued.
     */
    private void replaceHistory(TrackedFolder folder, RefusedPush refusal, Push push)
            throws GitException, IOException, InterruptedException {
        Isolation isolation = isolated.computeIfAbsent(folder, _ -> new Isolation(clock));
        String tree = refusal.trees().getOrDefault(folder, "");
        if (refusal.cause() == RefusalCause.CONTENT) {
            folder.contentRefused();
        } else if (!isolation.grace.isOver() || (!tree.isEmpty() && tree.equals(isolation.refusedTree))) {
            backOff(folder, refusal);
            return;
        }
        RefusedPush second = attempt(List.of(folder), true, push).orElse(null);
        if (second == null) {
            String path = folder.id().path();
            LOG.warn("Replaced the queued commits of {} with one resync. {}", path, refusal.message());
            isolated.remove(folder);
        } else {
            isolation.refusedTree = second.trees().getOrDefault(folder, "");
            backOff(folder, second);
        }
    }

    private void backOff(TrackedFolder folder, RefusedPush refusal) {
        Isolation isolation = isolated.computeIfAbsent(folder, _ -> new Isolation(clock));
        if (isolation.failures == 0) {
            LOG.warn("{} is not recorded: {}", folder.id().path(), refusal.message());
        }
        isolation.backoff.start(PushBackoff.after(isolation.failures++, pushInterval));
        if (refusal.cause() == RefusalCause.CONTENT) {
            folder.contentRefused();
        }
        folder.refused(refusal.message());
    }

    private Optional<RefusedPush> attempt(List<TrackedFolder> folders, boolean asResync, Push push)
            throws GitException, IOException, InterruptedException {
        pushesLeft--;
        // A status change that is still waiting may be the one that removes the refused value.
        folders.stream()
                .filter(isolated::containsKey)
                .forEach(folder -> folder.contents().commitStatus(true));
        Optional<RefusedPush> refusal = push.of(folders, asResync);
        if (refusal.isPresent() && refusal.get().cause() == RefusalCause.ACCESS) {
            throw new GitException(refusal.get().message());
        }
        return refusal;
    }
}
