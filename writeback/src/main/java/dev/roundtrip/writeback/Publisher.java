package dev.roundtrip.writeback;

import dev.roundtrip.git.BranchRepository;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.Remote;
import dev.roundtrip.git.Repositories;
import dev.roundtrip.writeback.refusal.RefusalCause;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one branch is fetched, pushed and compacted, and does it. For its writer's thread alone. */
final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    private static final Duration POLL = Duration.ofMinutes(1);
    private static final int MOST_RACES = 8;

    private final Repositories repositories;
    private final Remote remote;
    private final String branch;
    private final Duration pushInterval;
    private final Limits limits;
    private final PushGate gate;
    private final PublicGuard publicGuard;
    private final Delivery delivery;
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
        this.publicGuard = new PublicGuard(remote, clock);
        this.delivery = new Delivery(clock, pushInterval);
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
        publicGuard.beginRound(!warm);
        if (check || hurry) {
            delivery.retryNow();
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
                publicGuard.admit(folders);
            }
        } catch (GitException | IOException e) {
            fail(folders, String.valueOf(e.getMessage()));
        } catch (CancellationException _) {
            // The gate is shut, and the process is ending.
            return;
        }
        if (!hurry) {
            compactIfDue();
        }
    }

    /** After a fault in Roundtrip itself, nothing that is remembered of the branch is trusted. */
    void faulted(Collection<Folder> folders, Throwable fault) {
        LOG.error("Cannot write branch {} of {}.", branch, remote, fault);
        warm = false;
        fail(
                folders,
                "Cannot write the branch " + branch + " (" + fault.getClass().getSimpleName()
                        + "). The controller's log has more.");
    }

    private void publish(Collection<Folder> folders, boolean hurry)
            throws GitException, IOException, InterruptedException {
        if (hurry && folders.stream().allMatch(folder -> folder.backlog().size() == 0)) {
            return;
        }
        tip(folders);
        List<Folder> due =
                publicGuard.admit(folders).stream().filter(Folder::needsWork).toList();
        delivery.retain(folders);
        delivery.deliver(due, (group, asResync) -> push(group, asResync, folders));
        failures = 0;
    }

    /** Pushes some of the branch's folders. With nothing to push, that counts as pushed. */
    private Optional<Refusal> push(List<Folder> group, boolean asResync, Collection<Folder> all)
            throws GitException, IOException, InterruptedException {
        for (int race = 0; race < MOST_RACES; race++) {
            try (Batch batch = new Batch(tip(all), branch, publicGuard.admit(group), asResync)) {
                int commits = batch.build();
                uncompacted += commits;
                if (commits == 0) {
                    return Optional.empty();
                }
                if (!publicGuard.allowsPush(batch.changedFolders()) || batch.isOutdated()) {
                    continue;
                }
                gate.before();
                switch (batch.push(remote.fingerprint())) {
                    case PushResult.Pushed _ -> {
                        pushed(batch, commits);
                        return Optional.empty();
                    }
                    case PushResult.Refused(String words) -> {
                        return Optional.of(refused(batch, words));
                    }
                    case PushResult.Behind _ -> gate.after(PushGate.Result.OUTRUN);
                }
            }
            warm = false;
            Thread.sleep(Retries.afterRace(race));
        }
        throw new GitException("Others keep pushing to the branch " + branch
                + " first. Give each cluster its own branch with {cluster} in spec.state.branch.");
    }

    private void pushed(Batch batch, int commits) {
        gate.after(PushGate.Result.PUSHED);
        LOG.atInfo()
                .addKeyValue("reason", "Pushed")
                .addKeyValue("revision", batch.head().commit().orElse(""))
                .log("Pushed {} to branch {} of {}", commits == 1 ? "1 commit" : commits + " commits", branch, remote);
        tip = batch.head();
        pace.start(pushInterval);
        poll.start(POLL);
        batch.confirm();
    }

    private Refusal refused(Batch batch, String words) {
        RefusalCause cause = RefusalCause.of(words);
        String wayOut = switch (cause) {
            case ACCESS -> "Let these credentials push to that branch, or name another in spec.state.";
            case CONTENT ->
                "Take the value away, or name it in spec.state.redact or spec.state.exclude; one resync then takes the place of the refused commits.";
            case UNCLEAR ->
                "Let these credentials push to that branch, or name another in spec.state. If the hook objects to a value, take that away, or name it in spec.state.redact or spec.state.exclude.";
        };
        if (cause != RefusalCause.ACCESS) {
            gate.after(PushGate.Result.FAILED);
            pace.start(pushInterval);
        }
        return new Refusal(
                cause,
                "The server refused the push to branch " + branch + " of " + remote + ": "
                        + batch.censor(words).replaceFirst("\\.$", "") + ". " + wayOut,
                batch.trees());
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

        Duration backOff = Retries.after(failures++);
        retry.start(warm && backOff.compareTo(pushInterval) < 0 ? pushInterval : backOff);
        folders.stream().filter(folder -> !warm || folder.needsWork()).forEach(folder -> folder.failed(message));
        warm = false;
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
        return failures > 0 || delivery.hasRefusals() || publicGuard.isInDoubt();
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
