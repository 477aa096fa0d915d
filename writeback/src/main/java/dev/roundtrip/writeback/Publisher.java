package dev.roundtrip.writeback;

import dev.roundtrip.git.BranchRepository;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.Remote;
import dev.roundtrip.git.Repositories;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one branch is fetched, pushed and compacted, and does it. For its writer's thread alone. */
final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    private static final Duration POLL = Duration.ofMinutes(1);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration FIRST_RACE_RETRY = Duration.ofMillis(40);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);
    private static final int MOST_RACES = 8;

    private final Repositories repositories;
    private final Remote remote;
    private final String branch;
    private final Duration pushInterval;
    private final Limits limits;
    private final PushGate gate;
    private final Countdown pace;
    private final Countdown poll;
    private final Countdown retry;
    private @Nullable BranchTip tip;
    /** Whether {@link #tip} is good to build on without asking the server. */
    private boolean warm;

    private int failures;
    private int uncompacted;

    Publisher(
            Repositories repositories,
            Remote remote,
            String branch,
            Duration pushInterval,
            Limits limits,
            Clock clock,
            PushGate gate) {
        this.gate = gate;
        this.repositories = repositories;
        this.remote = remote;
        this.branch = branch;
        this.pushInterval = pushInterval;
        this.limits = limits;
        this.pace = new Countdown(clock);
        this.poll = new Countdown(clock);
        this.retry = new Countdown(clock);
    }

    /**
     * Does whatever is due.
     *
     * @param check look at the server, even if it was seen or failed a moment ago
     * @param hurry push without regard to the pace
     */
    void run(Collection<Folder> folders, boolean check, boolean hurry) throws InterruptedException {
        warm &= !check && !poll.isOver();
        if (!(check || hurry || retry.isOver())) {
            return;
        }
        try {
            List<Folder> asking = folders.stream().filter(Folder::hasReaders).toList();
            warm &= asking.isEmpty();
            for (Folder folder : asking) {
                folder.answerReaders(tip(folders));
            }
            if (hurry || pace.isOver()) {
                folders.forEach(folder -> folder.truth().commitStatus(false));
                publish(folders, hurry);
            } else {
                tip(folders);
            }
        } catch (GitException | IOException e) {
            fail(folders, String.valueOf(e.getMessage()));
        } catch (CancellationException _) {
            // The gate is shut, and the process is ending.
            return;
        } catch (RuntimeException e) {
            LOG.error("Cannot write branch {} of {}.", branch, remote, e);
            fail(
                    folders,
                    "Cannot write the branch " + branch + " (" + e.getClass().getSimpleName()
                            + "). The controller's log has more.");
        }
        if (!hurry) {
            compactIfDue();
        }
    }

    private void publish(Collection<Folder> folders, boolean hurry)
            throws GitException, IOException, InterruptedException {
        if (hurry && folders.stream().allMatch(folder -> folder.backlog().size() == 0)) {
            return;
        }
        for (int race = 0; race < MOST_RACES; race++) {
            if (!(push(tip(folders), folders) instanceof PushResult.Behind)) {
                return;
            }
            gate.after(PushGate.Result.OUTRUN);
            warm = false;
            Thread.sleep(jittered(FIRST_RACE_RETRY, race));
        }
        throw new GitException("Others keep pushing to the branch " + branch
                + " first. Give each cluster its own branch with {cluster} in spec.state.branch.");
    }

    /** With nothing to push, that counts as pushed. */
    private PushResult push(BranchTip base, Collection<Folder> folders) throws GitException, IOException {
        List<Folder> due = folders.stream().filter(Folder::needsWork).toList();
        try (Batch batch = new Batch(base, due)) {
            int commits = due.isEmpty() ? 0 : batch.build(branch);
            uncompacted += commits;
            PushResult result = commits == 0 ? new PushResult.Pushed() : push(batch);
            if (result instanceof PushResult.Refused(String reason)) {
                throw new GitException("The server refused the push to branch " + branch + " of " + remote + ": "
                        + reason + ". Let these credentials push to that branch, or name another in spec.state.");
            }
            if (result instanceof PushResult.Pushed) {
                failures = 0;
                if (commits > 0) {
                    gate.after(PushGate.Result.PUSHED);
                    LOG.atInfo()
                            .addKeyValue("reason", "Pushed")
                            .addKeyValue("revision", batch.head().commit().orElse(""))
                            .log(
                                    "Pushed {} to branch {} of {}",
                                    commits == 1 ? "1 commit" : commits + " commits",
                                    branch,
                                    remote);
                    tip = batch.head();
                    pace.start(pushInterval);
                    poll.start(POLL);
                    batch.confirm();
                }
            }
            return result;
        }
    }

    private PushResult push(Batch batch) throws GitException, IOException {
        gate.before();
        return batch.push(remote.fingerprint());
    }

    private BranchTip tip(Collection<Folder> folders) throws GitException {
        if (warm && tip != null) {
            return tip;
        }
        BranchRepository repository = repositories.branch(remote, branch);
        Optional<String> fetched = repository.fetchTip();
        // After a long wait the cache may have been removed as idle.
        if (tip == null || !tip.commit().equals(fetched) || !tip.repository().equals(repository)) {
            tip = new BranchTip(repository, fetched.orElse(null));
            folders.forEach(Folder::doubt);
            uncompacted++;
        }
        warm = true;
        poll.start(POLL);
        return tip;
    }

    /** While the branch can be read, only the folders that have something to push are in trouble. */
    private void fail(Collection<Folder> folders, String message) {
        gate.after(PushGate.Result.FAILED);
        folders.forEach(folder -> folder.failReaders(new GitException(message)));
        if (failures == 0) {
            LOG.warn("Commits for branch {} of {} are queued: {}", branch, remote, message);
        }

        Duration backOff = jittered(FIRST_RETRY, failures++);
        retry.start(warm && backOff.compareTo(pushInterval) < 0 ? pushInterval : backOff);
        folders.stream().filter(folder -> !warm || folder.needsWork()).forEach(folder -> folder.failed(message));
        warm = false;
    }

    private static Duration jittered(Duration first, int doublings) {
        long millis = Math.min(LONGEST_RETRY.toMillis(), first.toMillis() << Math.min(doublings, 16));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
    }

    private void compactIfDue() {
        if (tip != null && uncompacted >= limits.commitsPerCompaction()) {
            uncompacted = 0;
            try {
                tip.repository().compact();
            } catch (GitException e) {
                LOG.warn("{}", e.getMessage());
                warm = false;
            }
        }
    }

    boolean isFailing() {
        return failures > 0;
    }

    boolean isResting() {
        return pace.isOver();
    }

    /** How long until the pace or a back-off next allows something, up to {@code longest}. */
    Duration pause(Duration longest) {
        return Stream.of(pace.left(), retry.left(), longest)
                .filter(Duration::isPositive)
                .min(Duration::compareTo)
                .orElse(longest);
    }
}
