package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.ApprovalRequest;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.release.Regeneration;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.run.DeployBlocked;
import dev.roundtrip.controller.sync.run.DeployRun;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.cache.SourceRepository;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.CommitAuthors;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides when to deploy: one attempt at a time, for the newest commit, with back-off after a failure. */
public final class DeployScheduler {
    private static final Duration GLANCE = Duration.ofMillis(20);
    private static final Duration SLOW = Duration.ofSeconds(30);

    private record Source(SourceRepository repository, Revision revision, Runnable refetch) {}

    public final ApprovalRequests approvals;
    private final App app;
    private final DeployPipeline attempts;
    private final Mailbox.Timer retry;

    /** Unlike {@link #retry} it outlasts other attempts, which could otherwise put the fetch off for ever. */
    private final Mailbox.Timer refetch;

    private final Mailbox.Timer glance;
    private final Backoff backoff = new Backoff();

    /** When each wait of the deploy under way began. */
    private final Map<String, Instant> waits = new HashMap<>();

    private @Nullable Source source;

    private @Nullable DeployInputs inputs;

    /** The sync request that the next attempt answers, or the empty string. */
    private String syncToken = "";

    private @Nullable DeployBlocked halt;

    private boolean enabled;
    private boolean due;
    private boolean polled;
    private boolean running;
    private boolean unfinished;

    /** Whether the last attempt found its commit gone from the cache, which only a fetch mends. */
    private boolean uncached;

    /** Whether the attempt is the first for its commit and spec. */
    private boolean fresh;

    private boolean news;
    private boolean wasHealthy;
    private String invalidApproval = "";
    private long wakeUps;
    private long startedAt;

    public DeployScheduler(App app) {
        this.app = app;
        this.attempts = new DeployPipeline(app);
        this.approvals =
                new ApprovalRequests(app.recorder, app.digestKey(), app.sync().status());
        this.retry = app.mailbox.timer(this::trigger);
        this.refetch = app.mailbox.timer(() -> {
            if (uncached && source != null) {
                source.refetch().run();
            }
        });
        this.glance = app.mailbox.timer(() -> {
            if (halt != null && halt.passable().getAsBoolean()) {
                trigger();
            }
        });
    }

    public void enable(boolean on) {
        enabled = on;
        start();
    }

    /** The spec, or a Secret or ConfigMap that it names, has changed. */
    void reconfigured(DeployInputs newInputs, boolean sameSource) {
        inputs = newInputs;
        source = sameSource ? source : null;
        news = true;
        polled = true;
        backoff.reset();
        trigger();
    }

    /**
     * @param token of a sync request that this fetch answers, or the empty string
     * @param refetch asks for another fetch
     */
    void fetched(SourceRepository repository, Revision revision, String token, Runnable refetch) {
        boolean moved = source == null || !source.revision().id().equals(revision.id());
        source = new Source(repository, revision, refetch);
        news |= moved;
        app.status.readyGuard.fetched(revision.id());

        syncToken = token.isEmpty() ? syncToken : token;
        polled = true;
        if (moved || !token.isEmpty()) {
            backoff.reset();
            trigger();
        } else if (uncached) {
            // The back-off goes on, lest a cache that is damaged each time be fetched without pause.
            trigger();
        } else if (!app.inventory.dropped.isEmpty()
                || approvals.awaiting().isPresent()
                || app.sync().spec().helm().chart().isPresent()) {
            // A hold that has ended may have freed what was held back from pruning, and a chart may have a new version.
            backoff.reset();
            trigger();
        }
    }

    /** Tries again now, if there is anything left to try. */
    public void nudge() {
        if (unfinished || (running && !app.inventory.dropped.isEmpty())) {
            trigger();
        }
    }

    /** A hook has ended, or a dependency has changed. */
    public void wake() {
        wakeUps++;
        trigger();
    }

    /** Answers the request for approval on the GitSync, now or when the attempt under way has ended. */
    public void answerApproval() {
        String request = app.sync().annotations().getOrDefault(MetadataKeys.APPROVE, invalidApproval);
        if (running || request.equals(invalidApproval)) {
            return;
        }
        try {
            if (approvals.answer(ApprovalRequest.parse(request))) {
                app.announce("Approved", "What waited for approval may go ahead");
                backoff.reset();
                trigger();
            }
            app.status.touch();
        } catch (IllegalArgumentException e) {
            invalidApproval = request;
            app.warn("InvalidRequest", String.valueOf(e.getMessage()));
        }
    }

    public long wakeUps() {
        return wakeUps;
    }

    /** Some object's health may have changed. */
    public void objectsChanged() {
        boolean healthy = app.inventory.unhealthy.isEmpty();
        if (healthy && !wasHealthy && unfinished && !app.inventory.dropped.isEmpty()) {
            // A rollout has finished, so its old Pods no longer need what was dropped.
            backoff.reset();
            retry.set(GLANCE);
        }
        wasHealthy = healthy;
        if (halt != null) {
            glance.setIfIdle(GLANCE);
        }
    }

    /** When the deploy's patience with something ends, counted from the first time that this is asked. */
    public Instant deadlineFor(String what) {
        return waits.computeIfAbsent(what, _ -> Instant.now())
                .plus(app.sync().spec().timeout());
    }

    public boolean isRunning() {
        return running;
    }

    /** The newest commit, for crediting a change. Before the first fetch only its hash is known. */
    public Revision current() {
        return source != null
                ? source.revision()
                : new Revision(
                        app.recorder.head().revision(),
                        CommitAuthors.gitAuthor(Actor.ROUNDTRIP),
                        Instant.now(),
                        "",
                        "");
    }

    /** The attempt has found something to do. A retry is no news. */
    public void writing() {
        app.status.deploying(fresh);
    }

    /** A commit has changed what is declared. */
    public void credit(Revision revision) {
        app.recorder.set(app.recorder.head().withRevision(revision.id()));
        app.deploys.changing(app.sync());
        app.journal.gather(revision);
    }

    private void trigger() {
        due = true;
        start();
    }

    private void start() {
        Source from = source;
        DeployInputs given = inputs;
        if (!due || running || !enabled || from == null || given == null) {
            return;
        }
        GitSync sync = app.sync();
        String token = syncToken;

        DeployRun.Job job = new DeployRun.Job(
                sync,
                from.revision(),
                SyncToken.parse(token),
                polled,
                () -> app.sync().generation() != sync.generation() || app.sync().deleting() || app.stopping);
        if (news) {
            waits.clear();
        }
        fresh = news;
        news = false;
        due = false;
        polled = false;
        running = true;
        startedAt = System.nanoTime();
        syncToken = "";
        halt = null;
        retry.cancel();
        app.reporter.deploying(from.revision().id());
        app.mailbox.spawn(() -> {
            DeployPipeline.Result result = attempts.run(job, from.repository(), given);
            boolean lost = result.retry()
                    && from.repository().needsFetch(from.revision().id());
            app.mailbox.post(() -> {
                uncached = lost;
                finish(job, result, token);
            });
        });
    }

    public void releaseMemory() {
        attempts.releaseMemory();
    }

    private void finish(DeployRun.Job job, DeployPipeline.Result result, String token) {
        running = false;
        unfinished = result.retry();
        halt = result.halt();

        app.firstRenderKnown();
        if (job.stopped().getAsBoolean() || (result.outcome() == null && result.retry())) {
            syncToken = syncToken.isEmpty() ? token : syncToken;
        } else {
            app.status.deployed(job, result);
            if (result.outcome() != null && !result.applied()) {
                app.deploys.nameNewest();
            }
            approvals.deployed(
                    result.approvable(), result.applied() ? Set.of() : app.inventory.dropped.keySet(), app.redactor());
            app.status.handledSync(token);
            if (result.outcome() != null) {
                app.reporter.tried(job.revision().id());
            }
        }
        Regeneration.done(app.sync(), app.recorder.head().release()).ifPresent(request -> {
            Outcome failure = result.outcome();

            app.status.handledReclaim(
                    request.id(),
                    1,
                    failure != null && !result.applied() && failure.reason() == Reason.APPLY_FAILED
                            ? "the new values are generated, and will be written once this is mended: "
                                    + failure.message()
                            : "");
        });
        app.status.deploying(false);
        // The status first, since the files of a large deploy take seconds to write.
        app.status.write();
        app.journal.attempted();
        if (result.applied() && !result.retry()) {
            waits.clear();
        }
        schedule(result);
        answerApproval();
        start();
    }

    private void schedule(DeployPipeline.Result result) {
        Instant until = result.halt() == null ? null : result.halt().until();
        if (uncached) {
            refetch.setIfIdle(backoff.next());
        } else if (result.retry()) {
            retry.set(restAfter(result.outcome()));
        } else if (until != null) {
            retry.set(Duration.between(Instant.now(), until).plus(GLANCE));
        } else {
            backoff.reset();
        }
        objectsChanged();
    }

    /** A template that hangs would otherwise keep a core busy for good, and the commit that mends it waiting. */
    private Duration restAfter(@Nullable Outcome failure) {
        Duration took = Duration.ofNanos(System.nanoTime() - startedAt);
        boolean costly = failure != null && failure.reason() == Reason.RENDER_FAILED && took.compareTo(SLOW) > 0;
        return costly ? took.multipliedBy(4) : backoff.next();
    }
}
