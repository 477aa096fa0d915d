package dev.roundtrip.controller.sync.report;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.CommitStatusSpec;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.forge.CommitOutcome;
import dev.roundtrip.controller.forge.Forge;
import dev.roundtrip.controller.forge.PostResult;
import dev.roundtrip.controller.forge.PostedStatuses;
import dev.roundtrip.controller.forge.StatusOutbox;
import dev.roundtrip.controller.forge.StatusPost;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.git.Revision;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells the source's host how the deploy of each commit goes. It only queues, so a deploy never waits for it. */
public final class CommitStatusReporter {
    /** How long a result waits for the push of the state commit that it links to. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final String NOT_POSTED = "A commit status is not posted: ";

    private final App app;
    private final String context;
    private final PostedStatuses said = new PostedStatuses();
    private final Mailbox.Timer patience;

    private StatusOutbox.@Nullable Target target;

    /** The commit that is or was last deployed, or the empty string. */
    private String commit;

    private boolean tried;
    private boolean impatient;

    /** The newest post, until the server has taken it. */
    private @Nullable StatusPost unconfirmed;

    private String lastPosted;
    private String trouble = "";

    public CommitStatusReporter(App app, GitSync sync) {
        this.app = app;
        this.context = "roundtrip/" + app.services.settings().clusterName() + "/" + sync.id();
        this.lastPosted = sync.status().lastCommitStatus();
        this.commit = said.restore(lastPosted).orElse("");
        this.patience = app.mailbox.timer(() -> {
            impatient = true;
            app.status.touch();
        });
    }

    public void configure(Specs.Lookup lookup) {
        GitSync sync = app.sync();
        StatusOutbox.Target before = target;
        CommitStatusSpec spec = sync.spec().commitStatus().orElse(null);
        target = null;
        if (spec == null || app.isObserving()) {
            forget();
        } else {
            try {
                String url = sync.spec().source().url();
                target = new StatusOutbox.Target(
                        Forge.of(spec, url),
                        Specs.remote(sync, url, spec.secretRef().or(sync.spec().source()::secretRef), lookup));
            } catch (Refusal | IllegalArgumentException e) {
                complain(String.valueOf(e.getMessage()));
            }
        }
        if (!Objects.equals(target, before)) {
            app.services.outbox().cancel(context);
            trouble = target == null ? trouble : "";
            if (before != null && target != null && !before.forge().equals(target.forge())) {
                forget();
            }
            tried = false;
            submit();
        }
        app.status.touch();
    }

    /** An attempt at a commit begins. */
    public void deploying(String revision) {
        if (revision.equals(commit) || app.sync().spec().suspend()) {
            return;
        }
        GitSyncStatus status = target == null ? null : app.status.now();
        if (status != null && said.isPending(commit)) {
            CommitOutcome verdict = CommitOutcome.of(commit, tried, status);
            say(commit, verdict.isPending() ? CommitOutcome.superseded(Revision.shortId(revision)) : verdict, status);
        }
        commit = revision;
        tried = false;
        impatient = false;
        patience.cancel();
        if (status != null) {
            observe(status);
        }
    }

    /** The Applied condition is now about this commit. */
    public void tried(String revision) {
        tried = revision.equals(commit);
    }

    /** A commit is turned down before any attempt. */
    public void refused(String revision, Outcome why) {
        if (target != null) {
            Outcome safe = Outcome.failed(why.reason(), app.redactor().text(why.message()));
            say(revision, CommitOutcome.blockedBy(safe), app.status.now());
        }
    }

    void observe(GitSyncStatus status) {
        if (target == null || commit.isEmpty()) {
            return;
        }
        CommitOutcome verdict = CommitOutcome.of(commit, tried, status);
        if (said.shouldPost(commit, verdict) && !verdict.isPending() && !impatient && awaitsPush(status)) {
            patience.setIfIdle(PATIENCE);
        } else {
            say(commit, verdict, status);
        }
    }

    /** Sends again what the server has not taken. */
    public void retry() {
        if (!trouble.isEmpty()) {
            submit();
        }
    }

    String lastPosted() {
        return lastPosted;
    }

    Optional<String> notice() {
        return Optional.of(trouble).filter(text -> !text.isEmpty());
    }

    /** Such a notice of an earlier run is out of date. */
    static boolean isOwn(String notice) {
        return notice.startsWith(NOT_POSTED);
    }

    /** A successor works out again what is left unsent. */
    public void close() {
        target = null;
        app.services.outbox().cancel(context);
    }

    private void forget() {
        said.clear();
        unconfirmed = null;
        lastPosted = "";
        trouble = "";
    }

    private boolean awaitsPush(GitSyncStatus status) {
        boolean failing = status.condition(ConditionType.RECORDED)
                .filter(recorded -> recorded.status() == Condition.Status.FALSE)
                .isPresent();
        // The queue is read first, since a push notes its commit and then empties the queue.
        return !failing
                && app.journal.isBehind()
                && app.journal.commitOf(commit).isEmpty();
    }

    private void say(String about, CommitOutcome verdict, GitSyncStatus status) {
        if (target != null && said.shouldPost(about, verdict)) {
            said.add(about, verdict);
            unconfirmed = new StatusPost(about, context, verdict, link(target.forge(), about, status));
            submit();
        }
    }

    private void submit() {
        StatusPost post = unconfirmed;
        StatusOutbox.Target to = target;
        if (post != null && to != null) {
            app.services.outbox().submit(to, post, answer -> app.mailbox.post(() -> answered(to, post, answer)));
        }
    }

    /** The state commit of the deploy or, if there is none, the GitSync's folder as it was last recorded. */
    private Optional<String> link(Forge forge, String about, GitSyncStatus status) {
        String url = app.sync().spec().stateUrl();
        return app.journal
                .commitOf(about)
                .flatMap(recorded -> forge.commitPage(url, recorded))
                .or(() -> status.stateRevision().isEmpty()
                        ? Optional.empty()
                        : forge.folderPage(url, status.stateRevision(), status.stateFolder()));
    }

    private void answered(StatusOutbox.Target by, StatusPost post, PostResult answer) {
        if (!by.equals(target)) {
            return;
        }
        if (answer.kind() != PostResult.Kind.POSTED) {
            complain(answer.message()
                    + (answer.kind() == PostResult.Kind.REFUSED
                            ? " Then run " + CommandHint.of(app.sync(), "sync")
                            : ""));
        } else if (unconfirmed == null || post.equals(unconfirmed)) {
            lastPosted = unconfirmed == null ? lastPosted : PostedStatuses.line(post.commit(), post.verdict());
            unconfirmed = null;
            trouble = "";
        }
        app.status.touch();
    }

    /** One Event for a spell of trouble, whose words may change with each try. */
    private void complain(String message) {
        if (trouble.isEmpty()) {
            app.warn("CommitStatusFailed", NOT_POSTED + message);
        }
        trouble = NOT_POSTED + message;
    }
}
