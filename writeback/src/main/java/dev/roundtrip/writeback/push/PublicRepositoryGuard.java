package dev.roundtrip.writeback.push;

import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.remote.Visibility;
import dev.roundtrip.git.remote.VisibilityProbe;
import dev.roundtrip.writeback.model.RecordStatus.Failed;
import dev.roundtrip.writeback.queue.Countdown;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prevents recording to a repository that anyone can read, unless the GitSync allows it. It asks the host before each
 * push and at each fetch. Only the writer's thread uses it.
 */
final class PublicRepositoryGuard {
    /** An answer must expire by itself, because pushes of folders with allowPublic postpone the next fetch. */
    private static final Duration ANSWER_TTL = Duration.ofMinutes(1);

    private final Remote remote;
    private final VisibilityProbe probe;
    private final Countdown expiry;
    private @Nullable Visibility visibility;
    private int failures;

    /** Whether the host was asked in this round, with no push since. */
    private boolean justAsked;

    PublicRepositoryGuard(Remote remote, Clock clock) {
        this.remote = remote;
        this.probe = new VisibilityProbe(remote);
        this.expiry = new Countdown(clock);
    }

    /** @param fetching whether the branch is being fetched, in which case the host is asked again too */
    void beginRound(boolean fetching) {
        justAsked = false;
        if (fetching || expiry.isOver()) {
            visibility = null;
        }
    }

    /** Returns the folders that may be written, by the host's last answer. The others report why they may not. */
    List<TrackedFolder> admit(Collection<TrackedFolder> folders) {
        List<TrackedFolder> admitted = new ArrayList<>();
        for (TrackedFolder folder : folders) {
            switch (folder.queue().allowsPublic() ? new Visibility.Private() : known()) {
                case Visibility.Private _ -> {
                    folder.admit();
                    admitted.add(folder);
                }
                case Visibility.Public(String url) -> folder.withhold(isPublic(url));
                case Visibility.Unknown(String cause) -> {
                    if (folder.needsWork()) {
                        folder.failed(cannotTell(cause));
                    }
                }
            }
        }
        return admitted;
    }

    /** Asks the host again, unless that was just done. */
    boolean allowsPush(Collection<TrackedFolder> folders) {
        if (folders.stream().allMatch(folder -> folder.queue().allowsPublic())) {
            return true;
        }
        Visibility now = justAsked ? known() : ask();
        justAsked = false;
        return now instanceof Visibility.Private;
    }

    /** Whether commits are piling up because the host gives no answer. */
    boolean isUnanswered() {
        return visibility instanceof Visibility.Unknown;
    }

    private Visibility known() {
        return visibility == null ? ask() : visibility;
    }

    private Visibility ask() {
        Visibility now = probe.ask();
        visibility = now;
        justAsked = true;
        failures = now instanceof Visibility.Unknown ? failures + 1 : 0;
        expiry.start(failures == 0 ? ANSWER_TTL : PushBackoff.after(failures - 1, Duration.ZERO));
        return now;
    }

    private static Failed isPublic(String url) {
        return new Failed(
                Failed.PUBLIC_REPOSITORY,
                "Anyone can read " + url + " without logging in, so nothing is recorded there. Make the repository"
                        + " private, or name a private one in spec.state.url. To publish what this cluster runs, set"
                        + " spec.state.allowPublic to true.");
    }

    private String cannotTell(String cause) {
        return "Cannot tell whether anyone can read " + remote + ", so commits wait. " + cause
                + " If the host cannot be asked and you know that the repository is private, set spec.state.allowPublic"
                + " to true, which skips this check.";
    }
}
