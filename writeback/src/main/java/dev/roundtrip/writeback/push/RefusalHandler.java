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
    private static final class Refused {
        final Countdown retry;

        /** Until this is over, an unclear refusal may be a hook's temporary failure, so the history is kept. */
        final Countdown grace;

        int failures;

        /** The folder's tree id in the last resync that was also refused. */
        String tried = "";

        Refused(Clock clock) {
            retry = new Countdown(clock);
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
    private final Map<TrackedFolder, Refused> apart = new HashMap<>();
    private int pushesLeft;

    RefusalHandler(Clock clock, Duration pushInterval) {
        this.clock = clock;
        this.pushInterval = pushInterval;
    }

    /** @throws GitException if the host would accept no commit at all. Every queue then stays as it is */
    void deliver(List<TrackedFolder> due, Push push) throws GitException, IOException, InterruptedException {
        pushesLeft = MOST_PUSHES_IN_A_ROUND;
        List<TrackedFolder> retries = due.stream()
                .filter(folder ->
                        apart.containsKey(folder) && apart.get(folder).retry.isOver())
                .toList();
        together(due.stream().filter(folder -> !apart.containsKey(folder)).toList(), push);
        for (TrackedFolder folder : retries) {
            if (pushesLeft > 0 && apart.containsKey(folder)) {
                again(folder, push);
            }
        }
    }

    /** Forgets the folders that have been recorded, blocked or replaced. */
    void retain(Collection<TrackedFolder> folders) {
        apart.keySet().removeIf(folder -> !folders.contains(folder) || !folder.needsWork());
    }

    /** Ends the backoffs, because someone may have changed the host's rules. */
    void retryNow() {
        apart.values().forEach(refused -> {
            refused.retry.start(Duration.ZERO);
            refused.tried = "";
        });
    }

    boolean hasRefusals() {
        return !apart.isEmpty();
    }

    private void together(List<TrackedFolder> folders, Push push)
            throws GitException, IOException, InterruptedException {
        RefusedPush refusal =
                folders.isEmpty() ? null : attempt(folders, false, push).orElse(null);
        if (refusal == null) {
            return;
        }
        List<TrackedFolder> suspects = List.copyOf(refusal.trees().keySet());
        if (suspects.size() == 1) {
            TrackedFolder folder = suspects.getFirst();
            apart.put(folder, new Refused(clock));
            if (refusal.cause() == RefusalCause.CONTENT) {
                replaceHistory(folder, refusal, push);
            } else {
                // Retry first, so that a hook that fails only once does not cost the history.
                again(folder, push);
            }
            return;
        }
        int half = suspects.size() / 2;
        for (List<TrackedFolder> part : List.of(suspects.subList(0, half), suspects.subList(half, suspects.size()))) {
            if (pushesLeft > 0) {
                together(part, push);
            } else {
                part.forEach(folder -> folder.failed(refusal.message()));
            }
        }
    }

    private void again(TrackedFolder folder, Push push) throws GitException, IOException, InterruptedException {
        boolean asResync = folder.isContentRefused();
        RefusedPush refusal = attempt(List.of(folder), asResync, push).orElse(null);
        if (refusal == null) {
            apart.remove(folder);
            if (!asResync) {
                // The refusal was temporary, so the other folders that got one can share a push again.
                apart.keySet().removeIf(other -> !other.isContentRefused());
            }
        } else if (asResync) {
            hold(folder, refusal);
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
        Refused refused = apart.computeIfAbsent(folder, _ -> new Refused(clock));
        String tree = refusal.trees().getOrDefault(folder, "");
        if (refusal.cause() == RefusalCause.CONTENT) {
            folder.contentRefused();
        } else if (!refused.grace.isOver() || (!tree.isEmpty() && tree.equals(refused.tried))) {
            hold(folder, refusal);
            return;
        }
        RefusedPush second = attempt(List.of(folder), true, push).orElse(null);
        if (second == null) {
            LOG.warn(
                    "The queued commits of {} gave way to one resync. {}",
                    folder.id().path(),
                    refusal.message());
            apart.remove(folder);
        } else {
            refused.tried = second.trees().getOrDefault(folder, "");
            hold(folder, second);
        }
    }

    private void hold(TrackedFolder folder, RefusedPush refusal) {
        Refused refused = apart.computeIfAbsent(folder, _ -> new Refused(clock));
        if (refused.failures == 0) {
            LOG.warn("{} is not recorded: {}", folder.id().path(), refusal.message());
        }
        Duration backOff = PushBackoff.after(refused.failures++);
        refused.retry.start(backOff.compareTo(pushInterval) < 0 ? pushInterval : backOff);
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
                .filter(apart::containsKey)
                .forEach(folder -> folder.contents().commitStatus(true));
        Optional<RefusedPush> refusal = push.of(folders, asResync);
        if (refusal.isPresent() && refusal.get().cause() == RefusalCause.ACCESS) {
            throw new GitException(refusal.get().message());
        }
        return refusal;
    }
}
