package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.CheckpointLoader;
import dev.roundtrip.controller.sync.observe.StaleCheckpointGuard;
import dev.roundtrip.controller.sync.secret.ParentSecrets;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Saves the record: soon after any change, and at once for a worker that must not go on until it is safe. */
public final class CheckpointWriter {
    private static final Duration SOON = Duration.ofMillis(50);
    private static final Duration SPACING = Duration.ofSeconds(1);

    /** A deploy saves before its first write and after its last, and between those would write each chunk many times. */
    private static final Duration SPACING_IN_DEPLOY = Duration.ofSeconds(10);

    private static final Duration BETWEEN_CHECKS = Duration.ofMinutes(10);

    private record Batch(long number, SyncCheckpoint head, List<ObjectCheckpoint> changed, List<ObjectKey> removed) {}

    public final StaleCheckpointGuard age;

    private final App app;
    private final CheckpointStore store;
    private final CheckpointLoader recovery;
    private final Mailbox.Timer timer;
    private final Mailbox.Timer nextCheck;
    private final Set<ObjectKey> dirty = new HashSet<>();
    private final Backoff backoff = new Backoff();
    private SyncCheckpoint head = SyncCheckpoint.EMPTY;
    private Instant lastSave = Instant.EPOCH;
    private volatile boolean discarded;

    /** Each object whose kept fields have changed since they were saved, with the number of the batch that takes it. */
    private final Map<ObjectKey, Long> unsavedKept = new HashMap<>();

    private long batches;

    public CheckpointWriter(App app, CheckpointStore store) {
        this.app = app;
        this.store = store;
        this.recovery = new CheckpointLoader(app);
        this.age = new StaleCheckpointGuard(app.id, message -> app.warn("CheckpointOutdated", message));
        this.timer = app.mailbox.timer(this::saveIfDue);
        this.nextCheck = app.mailbox.timer(this::check);
    }

    /** From a worker. */
    public CheckpointStore.Contents load() {
        CheckpointStore.Contents contents;
        synchronized (store) {
            CheckpointStore.Contents own = store.load();
            contents = store.exists() || app.sync().deleting()
                    ? own
                    : recovery.start(store).orElse(own);
        }
        new ParentSecrets(app).learnAtStart();
        app.mailbox.call(() -> {
            head = contents.head();
            age.loaded(head, app.sync());
            nextCheck.set(BETWEEN_CHECKS);
        });
        return contents;
    }

    /** The spec has changed, or has been read for the first time. Its deletion policy decides who owns the Secrets. */
    public void reconfigured() {
        schedule();
    }

    public SyncCheckpoint head() {
        return head;
    }

    public void set(SyncCheckpoint newHead) {
        if (!head.equals(newHead)) {
            head = newHead;
            schedule();
        }
    }

    void touch(ObjectKey key) {
        dirty.add(key);
        schedule();
    }

    public void keptChanged(ObjectKey key) {
        unsavedKept.put(key, batches + 1);
        dirty.add(key);
    }

    public boolean hasUnsavedKept(ObjectKey key) {
        return unsavedKept.containsKey(key);
    }

    /** From a worker: returns once all that has changed so far is in the cluster. */
    public void save() {
        synchronized (store) {
            if (discarded) {
                return;
            }
            Batch batch = app.mailbox.ask(this::takeBatch);
            store.applyDeletionPolicy(app.sync());
            store.put(batch.head());
            batch.removed().forEach(store::remove);
            batch.changed().forEach(store::put);
            try {
                store.save();
            } catch (ApiException e) {
                app.mailbox.post(() -> timer.set(backoff.next()));
                throw e;
            }
            app.mailbox.post(() -> {
                unsavedKept.values().removeIf(number -> number <= batch.number());
                backoff.reset();
            });
        }
    }

    /** From a worker. */
    public void discard() {
        synchronized (store) {
            discarded = true;
            store.delete();
        }
    }

    /** From a worker: a failure is logged, and tried again. */
    public void saveInBackground() {
        try {
            save();
        } catch (ApiException e) {
            app.log("The record could not be saved: " + e.text());
        }
    }

    /** Writes again, from memory, whatever Secret of the checkpoint has been deleted, and looks for a restored one. */
    public void check() {
        nextCheck.set(BETWEEN_CHECKS);
        app.mailbox.spawn(() -> {
            try {
                List<Integer> lost = store.missingChunks();
                if (!lost.isEmpty() && !discarded && !app.sync().deleting()) {
                    synchronized (store) {
                        store.markDirty(lost);
                    }
                    save();
                    app.log("Wrote " + Messages.count(lost.size(), "deleted Secret") + " of the checkpoint again");
                }
                if (!discarded && !app.sync().deleting()) {
                    recovery.catchUp();
                }
            } catch (ApiException e) {
                app.log("The record could not be checked: " + e.text());
            }
        });
    }

    private void schedule() {
        timer.setIfIdle(Collections.max(List.of(SOON, until(SPACING))));
    }

    private void saveIfDue() {
        // Only the record tells that a value is kept, or that a Job has run which its TTL has since removed.
        boolean urgent = !unsavedKept.isEmpty() || dirty.stream().anyMatch(key -> key.is("batch", "Job"));
        if (app.deployer.isRunning() && !urgent && until(SPACING_IN_DEPLOY).isPositive()) {
            timer.set(SPACING);
        } else {
            app.mailbox.spawn(this::saveInBackground);
        }
    }

    private Duration until(Duration spacing) {
        return Duration.between(Instant.now(), lastSave.plus(spacing));
    }

    private Batch takeBatch() {
        Batch batch = new Batch(++batches, head, new ArrayList<>(), new ArrayList<>());
        for (ObjectKey key : new TreeSet<>(dirty)) {
            ManagedObject object = app.inventory.get(key);
            if (object != null && object.isRemembered()) {
                batch.changed().add(object.toRecord());
            } else {
                batch.removed().add(key);
            }
        }
        dirty.clear();
        timer.cancel();
        lastSave = Instant.now();
        return batch;
    }
}
