package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.Outcome;
import dev.roundtrip.controller.api.Reason;
import dev.roundtrip.controller.cluster.Backoff;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Kinds;
import dev.roundtrip.controller.record.Head;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.SourceRepository;
import dev.roundtrip.renderer.RenderException;
import dev.roundtrip.renderer.RenderRequest;
import dev.roundtrip.renderer.RenderTools;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.Rendering;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.Observation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when to render and deploy: one attempt at a time, for the newest commit, with back-off after a failure. */
final class Deployer {
    private record Source(SourceRepository repository, Revision revision) {}

    /**
     * @param outcome null to leave the Applied condition as it is
     * @param applied whether the applied revision moves
     */
    private record Result(@Nullable Outcome outcome, boolean applied, boolean retry, List<String> notices) {
        static Result failed(Reason reason, String message, boolean retry) {
            return new Result(Outcome.failed(reason, message), false, retry, List.of());
        }
    }

    private final App app;
    private final Renderer renderer;
    private final Mailbox.Timer retry;
    private final Backoff backoff = new Backoff();

    private @Nullable Source source;
    private Instant sourceSince = Instant.now();
    private Supplier<Specs.RenderInput> input = () -> {
        throw new Refusal("the spec has not been read yet");
    };
    private String syncToken = "";
    private boolean enabled;
    private boolean due;
    private boolean running;
    private boolean unfinished;

    // For the attempt's worker alone.
    private Declaration declaration = Declaration.NONE;
    private final Set<ObjectKey> writtenSoFar = new TreeSet<>();
    private String writtenFor = "";

    Deployer(App app) {
        Settings settings = app.services.settings();
        this.app = app;
        this.renderer =
                new Renderer(new RenderTools(settings.dataDir().resolve("render"), settings.allowRemoteBases()));
        this.retry = app.mailbox.timer(this::trigger);
    }

    void enable(boolean on) {
        enabled = on;
        start();
    }

    /** The spec, or a Secret or ConfigMap that it names, has changed. */
    void reconfigured(Supplier<Specs.RenderInput> newInput, boolean sameSource) {
        input = newInput;
        source = sameSource ? source : null;
        backoff.reset();
        trigger();
    }

    /** @param token of a sync request that this fetch answers, or the empty string */
    void fetched(SourceRepository repository, Revision revision, String token) {
        boolean moved = source == null || !source.revision().id().equals(revision.id());
        source = new Source(repository, revision);
        sourceSince = moved ? Instant.now() : sourceSince;
        syncToken = token.isEmpty() ? syncToken : token;
        // A hold that has ended, or a marker put on the live object, may have freed what was held back.
        if (moved || !token.isEmpty() || !app.inventory.dropped.isEmpty()) {
            backoff.reset();
            trigger();
        }
    }

    /** Tries again now, if there is anything left to try. */
    void nudge() {
        if (unfinished || (running && !app.inventory.dropped.isEmpty())) {
            trigger();
        }
    }

    boolean isRunning() {
        return running;
    }

    /** The newest commit, for crediting a change. Before the first fetch only its hash is known. */
    Revision current() {
        return source != null
                ? source.revision()
                : new Revision(app.recorder.head().revision(), Observation.ROUNDTRIP, Instant.now(), "", "");
    }

    /** The attempt has found something to write. */
    void writing() {
        app.status.deploying(!unfinished);
    }

    /** A commit has changed what is declared. */
    void credit(Revision revision) {
        app.recorder.set(new Head(revision.id(), app.recorder.head().secrets()));
        app.journal.gather(revision);
    }

    private void trigger() {
        due = true;
        start();
    }

    private void start() {
        Source from = source;
        if (!due || running || !enabled || from == null) {
            return;
        }
        due = false;
        running = true;
        retry.cancel();
        GitSync sync = app.sync();
        String token = syncToken;
        Supplier<Specs.RenderInput> inputs = input;
        Deploy.Job job = new Deploy.Job(
                sync,
                from.revision(),
                sourceSince.plus(sync.spec().timeout()),
                () -> app.sync().generation() != sync.generation() || app.sync().deleting());
        app.mailbox.spawn(() -> {
            Result result = guardedAttempt(job, from, inputs);
            app.mailbox.post(() -> finish(job, result, token));
        });
    }

    private Result guardedAttempt(Deploy.Job job, Source from, Supplier<Specs.RenderInput> inputs) {
        try {
            Result result = attempt(job, from, inputs.get());
            app.recorder.save();
            return result;
        } catch (RenderException e) {
            return Result.failed(Reason.RENDER_FAILED, String.valueOf(e.getMessage()), e.isRetryable());
        } catch (Refusal e) {
            return Result.failed(Reason.RENDER_FAILED, String.valueOf(e.getMessage()), false);
        } catch (CancellationException e) {
            return new Result(null, false, true, List.of());
        } catch (RuntimeException e) {
            return Result.failed(Reason.APPLY_FAILED, Refusal.explain(e, app.identity()), true);
        }
    }

    private Result attempt(Deploy.Job job, Source from, Specs.RenderInput inputs) throws RenderException {
        GitSyncSpec spec = job.sync().spec();
        Revision revision = job.revision();
        app.mailbox.call(() -> learn(inputs.secrets()));
        Rendering rendering = render(from, inputs.request());
        Discovery discovery = app.services.discovery();
        Kinds kinds = Declaration.isServed(rendering, discovery.kinds()) ? discovery.kinds() : discovery.refresh();
        declaration = Declaration.of(rendering, kinds, job.sync().targetNamespace(), declaration);
        Declaration declared = declaration;
        app.services.board().awaitRecords();
        app.services.board().declare(app.id, revision.id(), Set.copyOf(declared.targets.keySet()));
        List<String> notices = new ArrayList<>(rendering.notices());
        declared.targets.values().forEach(target -> notices.addAll(target.notices()));
        if (declared.targets.isEmpty() && !spec.allowEmpty()) {
            String message =
                    "Commit %s renders no objects, so nothing is changed. If that is meant, set spec.allowEmpty: true"
                            .formatted(Faults.shortHash(revision.id()));
            return new Result(Outcome.failed(Reason.EMPTY_RENDER, message), false, false, notices);
        }
        app.mailbox.call(() -> {
            Deploy.markDropped(app, declared, revision);
            app.firstRenderKnown();
        });
        if (spec.suspend() && spec.mode() == GitSyncSpec.Mode.APPLY) {
            return new Result(null, false, false, notices);
        }
        Deploy deploy = new Deploy(app, job, declared, kinds);
        deploy.run();
        notices.addAll(deploy.notices);
        return conclude(job, deploy, notices);
    }

    private Rendering render(Source from, RenderRequest request) throws RenderException {
        Semaphore slots = app.services.renderSlots();
        slots.acquireUninterruptibly();
        try {
            return renderer.render(from.repository().tree(from.revision().id()), request);
        } finally {
            slots.release();
        }
    }

    private Result conclude(Deploy.Job job, Deploy deploy, List<String> notices) {
        String revision = job.revision().id();
        if (!writtenFor.equals(revision)) {
            writtenSoFar.clear();
            writtenFor = revision;
        }
        writtenSoFar.addAll(deploy.written);
        if (job.stopped().getAsBoolean()) {
            return new Result(null, false, true, notices);
        }
        Optional<Outcome> failure = deploy.problems.outcome(
                writtenSoFar, app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.keySet())));
        boolean applied = !deploy.problems.holdsUpPruning();
        if (applied && (!deploy.written.isEmpty() || deploy.pruned > 0)) {
            app.count("roundtrip.deploys");
            app.announce(
                    "Deployed",
                    "Deployed %s: %s written, %d pruned"
                            .formatted(
                                    Faults.shortHash(revision),
                                    Faults.count(writtenSoFar.size(), "object"),
                                    deploy.pruned));
        }
        if (applied) {
            writtenSoFar.clear();
        }
        return new Result(
                failure.orElse(Outcome.succeeded("")), applied, failure.isPresent() || deploy.postponed, notices);
    }

    /** Values stay on the list after a rotation, since objects and history may still hold them. */
    private void learn(Set<String> secrets) {
        Head head = app.recorder.head();
        if (!head.secrets().containsAll(secrets)) {
            app.redactor().learn(secrets);
            app.recorder.set(new Head(
                    head.revision(),
                    Stream.concat(head.secrets().stream(), secrets.stream()).collect(Collectors.toSet())));
        }
    }

    private void finish(Deploy.Job job, Result result, String token) {
        if (result.applied() && app.recorder.head().revision().isEmpty()) {
            credit(job.revision());
        }
        running = false;
        unfinished = result.retry();
        app.journal.flush();
        app.journal.completed();
        app.firstRenderKnown();
        boolean superseded = job.stopped().getAsBoolean() || (result.outcome() == null && result.retry());
        if (!superseded) {
            app.status.deployed(
                    job.sync().generation(),
                    result.outcome(),
                    result.applied() ? job.revision().id() : "",
                    result.notices());
            app.status.handledSync(token);
        }
        app.status.deploying(false);
        if (result.retry()) {
            retry.set(backoff.next());
        } else {
            backoff.reset();
        }
        start();
    }
}
