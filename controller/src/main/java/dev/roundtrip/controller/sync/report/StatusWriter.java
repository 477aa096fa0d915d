package dev.roundtrip.controller.sync.report;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.LastReclaim;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.api.status.ShardHandover;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.deploy.DeployPipeline;
import dev.roundtrip.controller.sync.run.DeployRun;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;

/** Keeps a GitSync's status true, with one request at a time and none when nothing has changed. */
public final class StatusWriter {
    private static final Duration SOON = Duration.ofMillis(5);

    private static final Duration SPACING = Duration.ofMillis(200);
    private static final Duration SPACING_IN_DEPLOY = Duration.ofSeconds(1);

    /** A new commit is mostly reported along with its deploy, which saves each GitSync of the repository a write. */
    private static final Duration AFTER_FETCH = Duration.ofSeconds(10);

    /** Reasons that come from the objects, and not from a deploy. They are worked out afresh after a start. */
    private static final Set<Reason> OF_OBJECTS =
            Set.of(Reason.INTERNAL_ERROR, Reason.FIELD_CONFLICT, Reason.CONTESTED, Reason.DRIFTED);

    private final App app;
    private final Mailbox.Timer timer;
    private final Mailbox.Timer healthDeadline;
    private final Mailbox.Timer unhurried;
    public final ReadyGuard readyGuard;
    private final Backoff backoff = new Backoff();
    private final Map<ConditionType, Outcome> outcomes;

    private GitSyncStatus written;
    private long generation;
    private String appliedRevision;
    private String unappliedRevision;
    private String chartVersion;
    private String stateRevision;
    private String stateBranch;
    private String stateFolder;
    private String handledSync;
    private String handledReclaim;
    private Optional<LastReclaim> lastReclaim;
    private List<String> notices;

    private Optional<ShardHandover> handover;
    private @Nullable Outcome blocked;
    private Instant progressingSince;
    private Instant lastLook = Instant.EPOCH;
    private boolean objectsKnown;
    private boolean deploying;
    private boolean writing;

    /** Whether a write that failed may have been stored, so that the server's status need not be {@link #written}. */
    private boolean unsure;

    public StatusWriter(App app, GitSync sync) {
        this.app = app;
        this.timer = app.mailbox.timer(this::write);
        this.healthDeadline = app.mailbox.timer(this::touch);
        this.unhurried = app.mailbox.timer(this::touch);
        this.written = sync.status();
        this.readyGuard = new ReadyGuard(
                sync.generation(),
                written.observedGeneration() != sync.generation()
                        && writtenReady().filter(Outcome::isTrue).isPresent(),
                System::nanoTime,
                app.mailbox.timer(this::touch)::set);
        this.outcomes = Conditions.outcomesOf(written);
        // A backup may bring back the status of a GitSync that had reached a later generation.
        this.generation =
                written.observedGeneration() > sync.generation() ? sync.generation() - 1 : written.observedGeneration();
        this.appliedRevision = written.appliedRevision();
        this.unappliedRevision = written.unappliedRevision();
        this.chartVersion = written.chartVersion();
        this.stateRevision = written.stateRevision();
        this.stateBranch = written.stateBranch();
        this.stateFolder = written.stateFolder();
        this.handledSync = written.lastHandledSync();
        this.handledReclaim = written.lastHandledReclaim();
        this.lastReclaim = written.lastReclaim();
        this.notices = written.notices().stream()
                .filter(notice -> !CommitStatusReporter.isOwn(notice))
                .toList();

        this.handover = written.handover();
        this.progressingSince = written.condition(ConditionType.HEALTHY)
                .filter(health -> health.status() == Condition.Status.FALSE)
                .map(health -> Instant.parse(health.lastTransitionTime()))
                .orElseGet(Instant::now);
    }

    public void touch() {
        app.deployer.objectsChanged();
        Duration wait = Duration.between(Instant.now(), lastLook.plus(deploying ? SPACING_IN_DEPLOY : SPACING));
        timer.setIfIdle(Collections.max(List.of(SOON, wait)));
    }

    /** Until then the counts, the kept fields and the health stay as the last run left them. */
    public void objectsKnown() {
        objectsKnown = true;
        touch();
    }

    public void specChanged(GitSync sync) {
        if (readyGuard.specChanged(sync.generation(), sync.deleting()) && objectsKnown) {
            touch();
        }
    }

    public void setStuck(String message) {
        readyGuard.setStuck(message);
        touch();
    }

    /** Somebody else has written this status. */
    public void overwritten(GitSyncStatus status) {
        written = status;
        touch();
    }

    /** Says why nothing can be done at all, or with null that something can again. */
    public void blocked(@Nullable Outcome why) {
        blocked = why;
        generation = why == null ? generation : app.sync().generation();
        touch();
    }

    public void fetched(Outcome outcome) {
        Outcome before = outcomes.put(ConditionType.FETCHED, outcome);
        generation = outcome.isTrue() ? generation : app.sync().generation();
        if (before != null && before.isTrue() && outcome.isTrue()) {
            unhurried.setIfIdle(AFTER_FETCH);
        } else {
            touch();
        }
    }

    /** @param outcome null if nothing is recorded */
    public void recorded(@Nullable Outcome outcome, String commit) {
        outcomes.compute(ConditionType.RECORDED, (_, _) -> outcome);
        stateRevision = commit.isEmpty() && outcome != null ? stateRevision : commit;
        touch();
    }

    public void recordedAt(String branch, String folder) {
        stateBranch = branch;
        stateFolder = folder;
        touch();
    }

    public void deploying(boolean underWay) {
        touch();
        deploying = underWay;
    }

    /** Objects have been written, and get the whole timeout to become healthy. */
    public void restartHealthClock() {
        progressingSince = Instant.now();
    }

    public void deployed(DeployRun.Job job, DeployPipeline.Result result) {
        String revision = job.revision().id();
        if (result.outcome() != null) {
            outcomes.put(ConditionType.APPLIED, result.outcome());
            unappliedRevision = result.applied() ? "" : revision;
        }
        generation = Math.max(generation, job.sync().generation());
        readyGuard.compared(job.sync().generation(), revision);
        if (result.applied()) {
            appliedRevision = revision;
            chartVersion = app.recorder
                    .head()
                    .release()
                    .map(release -> release.output().version())
                    .orElse("");
        }
        notices = result.notices();
        handover = Optional.of(result.handover()).filter(news -> !news.equals(ShardHandover.NONE));
    }

    /** The commit that was last applied, even with no change, or the empty string. */
    public String appliedRevision() {
        return appliedRevision;
    }

    /** The version of the chart that went with it. */
    public String appliedChartVersion() {
        return chartVersion;
    }

    public void handledSync(String token) {
        handledSync = token.isEmpty() ? handledSync : token;
        touch();
    }

    public void handledReclaim(String id, int reclaimed, String refusal) {
        lastReclaim = Optional.of(new LastReclaim(reclaimed, app.redactor().text(refusal)));
        handledReclaim = id;
        touch();
    }

    /** The status that would be written now. */
    GitSyncStatus now() {
        return current(objectsKnown ? new ObjectReport(app) : null);
    }

    /** Without waiting for its turn, unless a request is under way. */
    public void write() {
        if (writing) {
            return;
        }
        timer.cancel();
        app.journal.summarise();
        ObjectReport report = objectsKnown ? new ObjectReport(app) : null;
        GitSyncStatus status = current(report);
        app.meters.show(app.sync(), status, report);
        if (!app.stopping) {
            app.services.dependencies().publish(app.sync(), status, objectsKnown);
            app.reporter.observe(status);
        }
        lastLook = Instant.now();
        if (status.equals(written) && !unsure) {
            return;
        }
        writing = true;
        GitSync sync = app.sync();
        ArrayNode patch = Json.array();
        patch.addObject().put("op", "test").put("path", "/metadata/uid").put("value", sync.uid());
        patch.addObject().put("op", "test").put("path", "/status/servedBy").put("value", status.servedBy());
        patch.addObject().put("op", "add").put("path", "/status").set("value", status.toJson());
        app.mailbox.spawn(() -> {
            try {
                app.services
                        .lanes()
                        .statuses(app.services.api(), app.id)
                        .jsonPatch(
                                ApiResource.GIT_SYNCS.path(sync.namespace(), sync.name()) + "/status"
                                        + GitSync.AS_CONTROLLER,
                                patch);
                app.mailbox.post(() -> wrote(status));
            } catch (ApiException e) {
                if (!e.isNotFound()) {
                    app.log("The status could not be written: " + e.text());
                }
                app.mailbox.post(() -> {
                    writing = false;
                    unsure |= e.isInDoubt() || !e.isRefusal();
                    timer.set(backoff.next());
                });
            }
        });
    }

    private void wrote(GitSyncStatus status) {
        Map<ConditionType, Outcome> before = Conditions.outcomesOf(written);
        Conditions.outcomesOf(status).forEach((type, outcome) -> {
            Outcome old = before.get(type);
            // An operator's every write changes the words of a conflict.
            boolean repeated = old != null
                    && old.reason() == outcome.reason()
                    && (OF_OBJECTS.contains(old.reason()) || type == ConditionType.HEALTHY);
            if (outcome.isFalse() && outcome.reason() != Reason.PROGRESSING && !outcome.equals(old) && !repeated) {
                app.meters.failed(outcome.reason());
                app.warn(outcome.reason().toString(), outcome.message());
            }
        });
        written = status;
        writing = false;
        unsure = false;
        backoff.reset();
        timer.cancel();
        touch();
    }

    private GitSyncStatus current(@Nullable ObjectReport report) {
        boolean undoing = !app.isObserving() && !app.sync().spec().suspend();
        return new GitSyncStatus(
                generation,
                appliedRevision,
                stateRevision,
                stateBranch,
                stateFolder,
                report == null ? written.objects() : app.inventory.count(),
                report == null ? written.keptFields() : report.kept,
                report == null ? written.kept() : report.listed,
                report == null ? written.driftedFields() : undoing ? 0 : report.driftCount(),
                notices(report),
                handledSync,
                handledReclaim,
                lastReclaim,
                conditions(report),
                chartVersion,
                app.recorder
                        .head()
                        .release()
                        .flatMap(ChartRelease::upgrade)
                        .map(ChartRelease.Upgrade::version)
                        .orElse(""),
                app.services.settings().lease(),
                behindSince(),
                report == null ? written.history() : app.deploys.entries(),
                app.reporter.lastPosted(),
                unappliedRevision,
                app.deployer.approvals.awaiting(),
                app.deployer.approvals.last(),
                handover,
                app.holds.inForce(),
                app.holds.ended(),
                app.holds.lastHandled(),
                app.services.heartbeat(),
                app.services.settings().manualManagers());
    }

    private List<Condition> conditions(@Nullable ObjectReport report) {
        Conditions conditions =
                new Conditions(outcomes(report), deploying, app.sync().spec().suspend());
        Outcome ready = readyGuard.objection(conditions.ready(), writtenReady()).orElseGet(conditions::ready);
        return conditions.deriveWith(ready, generation, written.conditions(), Instant.now());
    }

    private Optional<Outcome> writtenReady() {
        return written.condition(ConditionType.READY).flatMap(Condition::outcome);
    }

    private Map<ConditionType, Outcome> outcomes(@Nullable ObjectReport report) {
        Map<ConditionType, Outcome> all = new EnumMap<>(ConditionType.class);
        all.putAll(outcomes);
        Outcome applied = all.get(ConditionType.APPLIED);
        if (report != null && applied != null) {
            if (applied.isTrue() || OF_OBJECTS.contains(applied.reason())) {
                all.put(
                        ConditionType.APPLIED,
                        app.quarantine.trouble().or(report::trouble).orElseGet(this::success));
            }
            if (!appliedRevision.isEmpty() || app.inventory.count() > 0) {
                all.put(ConditionType.HEALTHY, health(report));
            }
        }
        if (blocked != null) {
            all.put(ConditionType.APPLIED, blocked);
        }
        all.replaceAll((_, outcome) ->
                new Outcome(outcome.status(), outcome.reason(), app.redactor().text(outcome.message())));
        return all;
    }

    private List<String> notices(@Nullable ObjectReport report) {
        return Stream.of(
                        app.quarantine.trouble().map(Outcome::message).stream(),
                        app.reporter.notice().stream(),
                        report == null ? Stream.<String>of() : report.notices.stream(),
                        notices.stream())
                .flatMap(Function.identity())
                .distinct()
                .limit(GitSyncStatus.LISTED)
                .map(notice -> app.redactor().text(notice))
                .toList();
    }

    /** A time and not a length, and only while pushes fail, so that it changes only along with something else. */
    private String behindSince() {
        Outcome recorded = outcomes.get(ConditionType.RECORDED);
        if (recorded == null || recorded.reason() != Reason.PUSH_FAILED) {
            return "";
        }
        return written.stateBehindSince().isEmpty()
                ? app.meters
                        .lag()
                        .since()
                        .map(since -> since.truncatedTo(ChronoUnit.SECONDS).toString())
                        .orElse("")
                : written.stateBehindSince();
    }

    private Outcome success() {
        boolean rolledBack = app.sync()
                        .spec()
                        .rollback()
                        .filter(pin -> pin.commit().equals(appliedRevision))
                        .isPresent()
                && generation == app.sync().generation();
        String pinned = rolledBack ? "; rolled back until " + CommandHint.of(app.sync(), "resume") : "";
        return Outcome.succeeded(
                (app.isObserving() ? "The cluster matches " : "Applied ") + Revision.shortId(appliedRevision) + pinned);
    }

    private Outcome health(ObjectReport report) {
        Instant now = Instant.now();
        boolean wasHealthy = written.condition(ConditionType.HEALTHY)
                .filter(health -> health.status() == Condition.Status.TRUE)
                .isPresent();
        progressingSince = wasHealthy ? now : progressingSince;
        Duration left =
                Duration.between(now, progressingSince.plus(app.sync().spec().timeout()));
        if (left.isPositive() && !app.inventory.unhealthy.isEmpty()) {
            healthDeadline.set(left.plusMillis(10));
        }
        return report.health(!left.isPositive());
    }
}
