package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.api.status.ShardHandover;
import dev.roundtrip.controller.checkpoint.Attribution;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.concurrent.Slots;
import dev.roundtrip.controller.config.Settings;
import dev.roundtrip.controller.fleet.Dependencies;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.preview.PreviewSecrets;
import dev.roundtrip.controller.redaction.ProvenanceTracer;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.render.SourceRenderer;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.run.DependencyGate;
import dev.roundtrip.controller.sync.run.DeployBlocked;
import dev.roundtrip.controller.sync.run.DeployRun;
import dev.roundtrip.controller.sync.run.PruneStep;
import dev.roundtrip.controller.sync.secret.ParentSecrets;
import dev.roundtrip.controller.sync.state.DeployHistory;
import dev.roundtrip.git.InputChanges;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.Tree;
import dev.roundtrip.git.cache.SourceRepository;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.ChartOutput;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderTools;
import dev.roundtrip.renderer.plain.InputFiles;
import dev.roundtrip.writeback.origin.Provenance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The worker's side of deploying: from a fetched commit to a result. It runs one attempt at a time. */
public final class DeployPipeline {
    /**
     * @param outcome null to leave the Applied condition as it is
     * @param applied whether the applied revision moves
     * @param halt what the deploy waits for, if anything
     * @param approvable what it has left undone for want of approval
     */
    public record Result(
            @Nullable Outcome outcome,
            boolean applied,
            boolean retry,
            List<String> notices,
            @Nullable DeployBlocked halt,
            List<ApprovalItem> approvable,
            ShardHandover handover) {
        static Result of(DeployBlocked halt, List<String> notices) {
            return new Result(halt.outcome(), false, halt.retry(), notices, halt, List.of(), ShardHandover.NONE);
        }

        static Result nothing(boolean retry, List<String> notices) {
            return new Result(null, false, retry, notices, null, List.of(), ShardHandover.NONE);
        }
    }

    /** @param marked what {@code given} comes to, with its secrets marked */
    private record Input(SourceRepository repository, Tree tree, DeployInputs given, Specs.RenderInput marked) {}

    private final App app;
    private final SourceRenderer renders;
    private final DeployMemory footprint;
    private final ChartUpgrades upgrades;
    private final ParentSecrets inheritance;
    private final DeployAttributor attributions;
    private final ProvenanceTracer tracer = new ProvenanceTracer();
    private final Set<ObjectKey> writtenSoFar = new TreeSet<>();
    private DesiredState declaration = DesiredState.NONE;
    private String writtenFor = "";

    /** The revision whose deploy waits for a hook or a wave, and so goes on in the next attempt. */
    private String waitingAt = "";

    private long began;

    DeployPipeline(App app) {
        Settings settings = app.services.settings();
        RenderTools tools = new RenderTools(settings.scratch(), settings.allowRemoteBases());
        this.app = app;
        this.footprint = new DeployMemory(app);
        this.renders = new SourceRenderer(tools, app.api, app.services.discovery());
        this.attributions = new DeployAttributor(app.services.api(), app.services.managers());
        this.inheritance = new ParentSecrets(app);
        this.upgrades = new ChartUpgrades(app, renders, tools);
    }

    Result run(DeployRun.Job job, SourceRepository repository, DeployInputs given) {
        began = waitingAt.equals(job.revision().id()) ? began : System.nanoTime();
        waitingAt = "";
        try {
            Tree tree = tracer.trackReads(
                    job.sync().spec().source().url(),
                    repository.tree(job.revision().id()));
            Result result = attempt(
                    job,
                    new Input(
                            repository,
                            tree,
                            given,
                            inheritance.mark(
                                    job.sync(),
                                    given.toRender(job.sync().spec().source().path()))));
            app.recorder.save();
            return result;
        } catch (RenderException | Refusal e) {
            DeployBlocked failure = DeployBlocked.failed(
                    Reason.RENDER_FAILED, CommandHint.addGitSync(String.valueOf(e.getMessage()), job.sync()));
            upgrades.withdraw();
            if (e instanceof RenderException render && render.isRetryable()) {
                return Result.of(failure.retried(), List.of());
            }
            return Result.of(failure, List.of());
        } catch (CancellationException e) {
            return Result.nothing(true, List.of());
        } catch (RuntimeException e) {
            return Result.of(
                    DeployBlocked.failed(Reason.APPLY_FAILED, ApiErrors.explain(e, app.identity(), null))
                            .retried(),
                    List.of());
        } finally {
            app.mailbox.post(app.redaction::stopWaiting);
        }
    }

    private Result attempt(DeployRun.Job job, Input input) throws RenderException {
        GitSync sync = job.sync();
        Tree tree = input.tree();
        Specs.RenderInput inputs = input.marked();
        List<String> notices = new ArrayList<>(input.given().notices());
        app.mailbox.call(() -> app.redaction.learn(inputs.secrets()));
        Optional<ChartRelease> remembered =
                app.mailbox.ask(() -> app.recorder.head().release());
        RenderRequest request = upgrades.choose(job, inputs.request(), remembered, notices);
        // A chart is rendered once, and must see the CRDs and Secrets that its dependencies bring.
        Optional<DeployBlocked> early =
                !Dependencies.of(sync).isEmpty() && renders.needsCluster(sync, tree, request, remembered)
                        ? DependencyGate.check(app, job)
                        : Optional.empty();
        if (early.isPresent()) {
            return Result.of(early.get(), notices);
        }
        SourceRenderer.Result rendered = render(sync, tree, request, remembered);
        claimRoom(job, rendered.rendering());
        try {
            return roll(job, input, request, rendered, notices);
        } finally {
            footprint.settle();
        }
    }

    void releaseMemory() {
        footprint.close();
    }

    private void claimRoom(DeployRun.Job job, RenderResult rendering) throws RenderException {
        try {
            footprint.claim(rendering, job.revision().id());
        } catch (RenderException e) {
            renders.forget();
            throw e;
        }
    }

    private Result roll(
            DeployRun.Job job, Input input, RenderRequest request, SourceRenderer.Result rendered, List<String> notices)
            throws RenderException {
        GitSync sync = job.sync();
        ServedKinds kinds = place(rendered.rendering(), sync.targetNamespace());
        Tree tree = input.tree();
        trace(sync, tree, input.marked(), rendered);
        declare(job, rendered.rendering(), notices);
        if (declaration.isEmpty(app.mailbox.ask(app.inventory::count) > 0)
                && !sync.spec().allowEmpty()) {
            upgrades.withdraw();
            String message =
                    "Commit %s renders no objects, so nothing is changed. If that is meant, set spec.allowEmpty: true"
                            .formatted(Revision.shortId(job.revision().id()));
            return Result.of(DeployBlocked.failed(Reason.EMPTY_RENDER, message), notices);
        }
        attribute(job, input, request, rendered);
        Result result = deploy(job, rendered.release(), kinds, notices);
        if (rendered.release().isPresent() && !job.stopped().getAsBoolean()) {
            Optional<ChartRelease.Upgrade> upgrade =
                    upgrades.preview(sync, tree, request, rendered.release().get());
            app.mailbox.call(() -> update(release -> release.withUpgrade(upgrade)));
        }
        return result;
    }

    private SourceRenderer.Result render(
            GitSync sync, Tree tree, RenderRequest request, Optional<ChartRelease> remembered) throws RenderException {
        try (Slots.Slot _ = app.services.lanes().render(app.id)) {
            long before = renders.count();
            SourceRenderer.Result rendered = renders.render(sync, tree, request, remembered);
            app.meters.renders.increment((double) (renders.count() - before));
            app.mailbox.call(() -> app.redaction.learn(rendered.rendering().secrets()));
            return rendered;
        } catch (Error fault) {
            // A render changes nothing but its caches, so the loop can go on guarding the last deploy.
            renders.forget();
            throw RenderException.retryable(InternalErrors.describe(fault));
        }
    }

    /** Renews the declaration, and returns the kinds by which it went. They are read again if one is missing. */
    private ServedKinds place(RenderResult rendering, String targetNamespace) {
        ServedKinds kinds = app.services.discovery().kinds();
        DesiredState placed = DesiredState.of(rendering, kinds, targetNamespace, declaration);
        if (!placed.isServed()) {
            kinds = app.services.discovery().refresh();
            placed = DesiredState.of(rendering, kinds, targetNamespace, placed);
        }
        declaration = placed;
        return kinds;
    }

    private void declare(DeployRun.Job job, RenderResult rendering, List<String> notices) {
        app.services.board().awaitRecords();
        app.services
                .board()
                .declare(app.id, job.revision().id(), Collections.unmodifiableSet(declaration.targets.keySet()));
        notices.addAll(rendering.notices());
        declaration.targets.values().forEach(target -> notices.addAll(target.notices()));
    }

    private Result deploy(DeployRun.Job job, Optional<ChartRelease> release, ServedKinds kinds, List<String> notices) {
        GitSyncSpec spec = job.sync().spec();
        List<DesiredState.Target> open = app.mailbox.ask(() -> {
            // Not earlier: a render that is turned down must leave the running release its revision and passwords.
            app.recorder.set(app.recorder.head().with(release));
            app.redaction.configure();
            app.redaction.stopWaiting();
            Survey survey = Survey.of(app, declaration);
            PruneStep.rendered(app, job, survey, declaration);
            app.firstRenderKnown();
            return survey.open();
        });
        if (spec.suspend() && spec.mode() == GitSyncSpec.Mode.APPLY) {
            return Result.nothing(false, notices);
        }
        DeployRun deploy = new DeployRun(app, job, declaration, kinds, release);
        Optional<DeployBlocked> halt = deploy.run(open);
        notices.addAll(deploy.notices);
        return conclude(job, deploy, halt, notices);
    }

    /** Settles whom the deploy's commit is to name. That comes first, since another's write can bring that commit forward. */
    private void attribute(DeployRun.Job job, Input input, RenderRequest request, SourceRenderer.Result rendered) {
        Optional<ChartOutput> chart = rendered.release()
                .map(ChartRelease::output)
                .filter(_ -> job.sync().spec().helm().chart().isPresent());
        DeployAttributor.Now now = new DeployAttributor.Now(
                job.sync(),
                job.revision(),
                input.given().toRemember(request.inherited()),
                input.given().source(),
                chart.map(ChartOutput::name).orElse(""),
                chart.map(ChartOutput::version).orElse(""),
                rendered.rendering());
        Attribution attribution = attributions.of(
                app.mailbox.ask(
                        () -> app.deploys.before(app.status.appliedRevision(), app.status.appliedChartVersion())),
                now,
                since -> commitsSince(since, job.revision(), input, request));
        app.mailbox.call(() ->
                app.deploys.begin(job.revision(), new DeployHistory.Attempt(now.inputs(), now.source(), attribution)));
    }

    private InputChanges commitsSince(Optional<String> since, Revision commit, Input input, RenderRequest request) {
        try {
            InputFiles files = renders.inputs(input.tree().untracked(), request);
            return files.isEmpty()
                    ? InputChanges.NONE
                    : input.repository().inputChanges(commit.id(), since, files::contains);
        } catch (IOException | RenderException e) {
            app.log("The deploy's author is not known: " + e.getMessage());
            return new InputChanges(List.of(), true);
        }
    }

    private Result conclude(DeployRun.Job job, DeployRun deploy, Optional<DeployBlocked> halt, List<String> notices) {
        String revision = job.revision().id();
        if (!writtenFor.equals(revision)) {
            writtenSoFar.clear();
            writtenFor = revision;
        }
        writtenSoFar.addAll(deploy.written);
        boolean applied = halt.isEmpty()
                && !deploy.problems.holdsUpPruning()
                && !job.stopped().getAsBoolean();
        app.mailbox.call(() -> progressed(job, deploy, applied));
        if (job.stopped().getAsBoolean()) {
            return Result.nothing(true, notices);
        }
        Optional<Outcome> failure = deploy.problems.outcome(
                writtenSoFar, app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.keySet())));
        if (applied && (!writtenSoFar.isEmpty() || deploy.pruned > 0)) {
            app.meters.deployed(Duration.ofNanos(System.nanoTime() - began));
            app.announce(
                    "Deployed",
                    "Deployed %s: %s written, %d pruned. %s"
                            .formatted(
                                    Revision.shortId(revision),
                                    Messages.count(writtenSoFar.size(), "object"),
                                    deploy.pruned,
                                    app.mailbox
                                            .ask(() -> app.deploys.attributionOf(job.revision()))
                                            .sentence()));
            writtenSoFar.clear();
        }
        waitingAt = halt.filter(each -> !each.outcome().isFalse()).isPresent() ? revision : "";
        // A hook or a wave that is waited for may be what brings a kind that is still unknown.
        Optional<Outcome> held = halt.map(DeployBlocked::outcome).filter(_ -> deploy.problems.refused.isEmpty());
        return new Result(
                held.or(() -> failure).or(deploy::awaitingApproval).orElse(Outcome.succeeded("")),
                applied,
                failure.isPresent()
                        || deploy.postponed
                        || !deploy.problems.unapproved.isEmpty()
                        || halt.filter(DeployBlocked::retry).isPresent(),
                notices,
                halt.orElse(null),
                deploy.approvable,
                deploy.handover());
    }

    private void progressed(DeployRun.Job job, DeployRun deploy, boolean applied) {
        if (!deploy.written.isEmpty()) {
            app.status.restartHealthClock();
        }
        if (!app.isObserving() && (applied || !deploy.written.isEmpty())) {
            update(release ->
                    release.advancedTo(applied ? ChartRelease.Progress.DEPLOYED : ChartRelease.Progress.BEGUN));
        }
        if (applied && !app.isObserving()) {
            app.recorder.set(app.recorder
                    .head()
                    .afterDeploy(key -> app.inventory.get(key) != null, declaration.targets::containsKey));
        }
        SyncCheckpoint head = app.recorder.head();
        // A commit that was begun and never completed must not get the credit for one that takes it back.
        boolean abandoned = !app.isObserving()
                && !head.revision().equals(job.revision().id())
                && !head.revision().equals(app.deploys.lastRevision());
        if (applied && (head.revision().isEmpty() || abandoned || !head.equals(head.withRevision(head.revision())))) {
            app.deployer.credit(job.revision());
        }
        if (applied) {
            app.deploys.applied(job.sync(), job.revision(), app.isObserving(), app.redactor());
        }
    }

    private void update(UnaryOperator<ChartRelease> change) {
        SyncCheckpoint head = app.recorder.head();
        app.recorder.set(head.with(head.release().map(change)));
    }

    /** Has the redactor know where the render's strings came from, before any of them is shown. */
    private void trace(GitSync sync, Tree tree, Specs.RenderInput inputs, SourceRenderer.Result rendered) {
        Set<String> secrets = ProvenanceTracer.secretsOf(rendered.rendering());
        secrets.addAll(inputs.secrets());
        secrets.addAll(declaration.hookSecrets());
        boolean remoteBases = app.services.settings().allowRemoteBases();
        try {
            Provenance provenance = tracer.trace(
                    PreviewSecrets.renderOf(sync, tree, inputs, rendered, declaration, remoteBases),
                    app.mailbox.ask(app.redaction::provenance),
                    () -> app.mailbox.ask(app.redaction::held),
                    app.redactor().digests());
            app.mailbox.call(() -> app.redaction.traced(provenance, secrets));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
