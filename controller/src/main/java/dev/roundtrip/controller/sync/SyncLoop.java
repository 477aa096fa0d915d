package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.http.WebhookTarget;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.reconcile.Finalizers;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.deploy.SourceFollower;
import dev.roundtrip.controller.sync.journal.StateBranchConnection;
import dev.roundtrip.controller.sync.observe.ReferenceWatcher;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The life of one GitSync under one identity: reading its record, following its spec, answering requests, ending. */
public final class SyncLoop implements OwnerRegistry.Member {
    /** How long after a start undoing waits to hear from Git. */
    private static final Duration FIRST_RENDER = Duration.ofSeconds(5);

    private static final Duration CATCH_UP = Duration.ofSeconds(5);

    private static final Duration LAST_WRITES = Duration.ofSeconds(2);

    private enum Phase {
        READING_RECORD,
        AWAITING_SPEC,
        LOADING_OBJECTS,
        RUNNING,
        ENDING
    }

    private final App app;
    private final BiConsumer<SyncLoop, Throwable> onDeath;
    private final ReferenceWatcher references;
    private final SourceFollower source;
    private final StateBranchConnection state;
    private final UserRequests requests;
    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);

    private Phase phase = Phase.READING_RECORD;
    private long configured = -1;
    private boolean fetched;
    private boolean disconnected;

    /**
     * @param predecessor the loop that this one replaces, which must have saved its record first
     * @param onDeath told of a fault that has ended this loop with nothing saved
     */
    public SyncLoop(
            Services services, GitSync sync, @Nullable SyncLoop predecessor, BiConsumer<SyncLoop, Throwable> onDeath) {
        this.onDeath = onDeath;
        this.app = new App(services, sync, new Mailbox(sync.id(), this::died, this::ended));
        this.references = new ReferenceWatcher(app, this::connect);
        this.source = new SourceFollower(app, this::onFetch);
        this.state = new StateBranchConnection(app);
        this.requests = new UserRequests(app, source, state);
        app.mailbox.start();
        spawnEssential(() -> {
            if (predecessor != null) {
                predecessor.awaitStop();
            }
            readRecord();
        });
    }

    /** Whether this loop can go on with a new version of the GitSync. Its watches and caches belong to one identity. */
    public boolean serves(GitSync sync) {
        return !app.mailbox.isClosed()
                && sync.uid().equals(app.sync().uid())
                && app.services.settings().identityOf(sync).equals(app.api.user());
    }

    public String uid() {
        return app.sync().uid();
    }

    public GitSync sync() {
        return app.sync();
    }

    /** For the {@code LoopSupervisor}'s regular look. */
    public Optional<String> stuckAt() {
        return app.mailbox.stuckAt();
    }

    /** @param message the empty string once the loop gets on again */
    public void setStuck(String message) {
        app.mailbox.post(() -> app.status.setStuck(message));
    }

    /** The {@code LoopSupervisor} has written the status while this loop was stuck. */
    public void statusOverwritten(GitSyncStatus status) {
        app.mailbox.post(() -> app.status.overwritten(status));
    }

    public void update(GitSync sync) {
        app.mailbox.post(() -> {
            app.update(sync);
            proceed();
        });
    }

    public @Nullable WebhookTarget webhook() {
        return source.webhook();
    }

    @Override
    public void handOver(ObjectKey key, BiConsumer<ObjectState, ObjectSecrets> receiver) {
        app.claims.giveUp(key, receiver);
    }

    @Override
    public boolean mayWrite(ObjectKey key) {
        return app.claims.mayWrite(key);
    }

    @Override
    public void disown(ObjectKey key) {
        app.claims.disown(key);
    }

    @Override
    public void hurry() {
        source.hurry();
    }

    @Override
    public void nudge() {
        app.mailbox.post(app.deployer::nudge);
    }

    /** Returns at once. A GitSync that still exists has its record saved, and one that has gone has it deleted. */
    public void stop(boolean gone) {
        if (app.stopping) {
            return;
        }
        app.stopping = true;
        if (gone && app.mailbox.isClosed()) {
            app.services.secrets().remove(uid());
        }
        app.mailbox.spawn(() -> {
            try {
                if (!gone) {
                    finishWrites();
                }
                boolean loaded = app.mailbox.ask(this::disconnect);
                if (gone) {
                    app.services.secrets().remove(uid());
                    app.recorder.discard();
                } else if (loaded) {
                    saveForSuccessor();
                }
            } catch (ApiException e) {
                app.log("The record could not be " + (gone ? "deleted: " : "saved: ") + e.text());
            } finally {
                app.mailbox.close();
                stopped.countDown();
            }
        });
    }

    /** Returns once the loop guards its objects and takes webhooks, or has said why it cannot. */
    public void awaitStart() {
        await(started);
    }

    public void awaitStop() {
        await(stopped);
    }

    private static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    /** Lets the writes under way end, so that they are recorded and none lands after a successor has started. */
    private void finishWrites() {
        app.mailbox.call(() -> app.activate(false));
        app.mailbox.await(() -> !app.deployer.isRunning(), LAST_WRITES);
        List<ManagedObject> busy = app.mailbox.ask(
                () -> app.inventory.all().stream().filter(object -> object.busy).toList());
        app.mailbox.await(() -> busy.stream().noneMatch(object -> object.busy), LAST_WRITES);
    }

    private void saveForSuccessor() {
        Backoff backoff = new Backoff();
        while (true) {
            try {
                app.recorder.save();
                return;
            } catch (ApiException e) {
                if (e.isRefusal() && e.code() != 429) {
                    throw e;
                }
                app.log("The record could not be saved yet: " + e.text());
            }
            app.mailbox.pause(backoff.next());
        }
    }

    private void died(Throwable fault) {
        started.countDown();
        // Every deploy waits until each GitSync is on the board.
        app.services.board().standAside(app.id, this);
        onDeath.accept(this, fault);
    }

    /** Whatever has killed the loop may strike again here, and must not leave a watch or a folder open. */
    private void ended() {
        try {
            for (Runnable step : disconnected ? List.<Runnable>of(app.hookObjects::stopWatching) : connections()) {
                try {
                    step.run();
                } catch (RuntimeException | Error fault) {
                    app.log("A loop that has died could not be cleared away. " + InternalErrors.describe(fault));
                }
            }
        } finally {
            app.deployer.releaseMemory();
            started.countDown();
            stopped.countDown();
        }
    }

    /** For a step that nothing would repeat. If it is cancelled while the loop lives, the loop starts again. */
    private void spawnEssential(Runnable work) {
        app.mailbox.spawn(() -> {
            try {
                work.run();
            } catch (CancellationException e) {
                // A fence that has shut cancels requests a moment before the loop is told to stop.
                app.mailbox.pause(LAST_WRITES);
                throw app.stopping ? e : new IllegalStateException(e);
            }
        });
    }

    private boolean disconnect() {
        boolean loaded = phase != Phase.READING_RECORD;
        phase = Phase.ENDING;
        started.countDown();
        app.activate(false);
        connections().forEach(Runnable::run);
        disconnected = true;
        return loaded;
    }

    /** What closes each thing that the loop holds outside itself. */
    private List<Runnable> connections() {
        return List.of(
                references::close,
                app.reporter::close,
                source::close,
                app.lookout::close,
                app.autoscalers::close,
                app.children::close,
                app.hookObjects::stopWatching,
                state::close);
    }

    private void readRecord() {
        Backoff backoff = new Backoff();
        while (true) {
            try {
                Finalizers.add(app.ownApi, app.sync());
                CheckpointStore.Contents record = app.recorder.load();
                app.mailbox.call(() -> restore(record.objects()));
                return;
            } catch (UnreadableCheckpointException e) {
                if (standAside(String.valueOf(e.getMessage()))) {
                    return;
                }
            } catch (ApiException e) {
                String why = "The finalizer cannot be added or the record cannot be read: " + e.text();
                app.log(why);
                boolean lasting = e.isForbidden()
                        || e.isInvalid()
                        || e.text().contains("webhook")
                        || e.text().contains("too large")
                        || e.code() == 413;
                if (lasting && standAside(why + ". Allow the controller that")) {
                    return;
                }
            } catch (CancellationException e) {
                throw e;
            } catch (RuntimeException e) {
                // A tenant can edit its record, and every deploy waits until all records are on the board.
                app.mailbox.call(() -> phase = phase == Phase.AWAITING_SPEC ? Phase.READING_RECORD : phase);
                if (standAside("The record makes no sense: restore or delete the Secrets labelled roundtrip.dev/record="
                        + uid())) {
                    return;
                }
            }
            app.mailbox.pause(backoff.next());
        }
    }

    /** Lets the other GitSyncs go on. Returns true if this one is ending in a way that needs no record. */
    private boolean standAside(String why) {
        started.countDown();
        app.mailbox.call(source::announce);
        app.services.board().standAside(app.id, this);
        boolean orphaning =
                app.sync().deleting() && app.sync().spec().deletionPolicy() == GitSyncSpec.DeletionPolicy.ORPHAN;
        app.mailbox.call(() -> {
            if (orphaning) {
                restore(List.of());
            } else {
                app.status.blocked(Outcome.failed(Reason.RECORD_UNREADABLE, why));
            }
        });
        return orphaning;
    }

    private void restore(List<ObjectCheckpoint> objects) {
        if (phase != Phase.READING_RECORD || app.stopping) {
            return;
        }
        phase = Phase.AWAITING_SPEC;
        app.update(app.sync());
        app.redaction.restore(objects, this::connectStateIfReady);
        objects.forEach(app.inventory::restore);
        source.announce();
        app.services.board().join(app.id, this, objects);
        proceed();
    }

    private void proceed() {
        GitSync sync = app.sync();
        if (phase == Phase.READING_RECORD || phase == Phase.ENDING) {
            return;
        }
        if (sync.generation() != configured) {
            configured = sync.generation();
            app.status.specChanged(sync);
            app.recorder.reconfigured();
            configure(sync);
        }
        if (phase == Phase.RUNNING && sync.deleting()) {
            phase = Phase.ENDING;
            app.activate(false);
            source.close();
            source.announce();
            spawnEssential(new Teardown(app, state)::run);
        } else if (phase == Phase.RUNNING) {
            requests.answer(sync);
            app.deployer.answerApproval();
        }
    }

    private void configure(GitSync sync) {
        List<String> faults = sync.spec().validationErrors();
        app.status.blocked(
                faults.isEmpty()
                        ? null
                        : Outcome.failed(
                                Reason.INVALID_SPEC,
                                String.join("; ", faults) + ". Nothing is applied or undone until this is mended"));
        // Deploying resumes in connect, once the Secrets that the new spec names are at hand.
        app.activate(false);
        if (faults.isEmpty()) {
            references.want(Specs.references(sync));
        } else if (sync.deleting()) {
            loadObjects();
        } else {
            started.countDown();
            sync.pendingSync().ifPresent(app.status::handledSync);
        }
    }

    private void connect() {
        if (phase == Phase.ENDING || !app.sync().spec().validationErrors().isEmpty()) {
            return;
        }
        app.redaction.learnNamed(references.lookup());
        if (!app.sync().deleting()) {
            app.reporter.configure(references.lookup());
            source.configure(references.lookup());
        }
        connectState();
        loadObjects();
        if (phase == Phase.RUNNING && !app.sync().deleting()) {
            app.activate(true);
        }
    }

    /** Before the first commit is known there is nothing to record, and the default branch may be the state branch. */
    private void connectState() {
        if (app.sync().spec().validationErrors().isEmpty()
                && !app.redaction.awaitsTrace()
                && (fetched || !app.recorder.head().revision().isEmpty())) {
            state.configure(references.lookup(), source.branch());
        }
    }

    private void onFetch() {
        fetched = true;
        connectStateIfReady();
    }

    private void connectStateIfReady() {
        if (references.isComplete() && phase != Phase.ENDING) {
            connectState();
        }
    }

    private void loadObjects() {
        if (phase != Phase.AWAITING_SPEC) {
            return;
        }
        phase = Phase.LOADING_OBJECTS;
        spawnEssential(() -> {
            app.claims.finishHandovers();
            app.lookout.watchRemembered(false);
            List<ManagedObject> objects = app.mailbox.ask(app.inventory::all);
            app.mailbox.await(() -> objects.stream().noneMatch(object -> object.busy), CATCH_UP);
            app.children.load();
            app.mailbox.call(() -> run(!objects.isEmpty()));
        });
    }

    private void run(boolean hasHistory) {
        if (phase != Phase.LOADING_OBJECTS) {
            return;
        }
        phase = Phase.RUNNING;
        started.countDown();
        if (hasHistory) {
            app.journal.completed();
        }
        app.status.objectsKnown();
        app.mailbox.timer(app::firstRenderKnown).set(FIRST_RENDER);
        app.activate(app.sync().spec().validationErrors().isEmpty()
                && references.isComplete()
                && !app.sync().deleting());
        proceed();
    }
}
