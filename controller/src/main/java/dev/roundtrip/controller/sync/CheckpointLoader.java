package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.RestoredCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.sync.state.ManagedObject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes in a checkpoint that a backup brought back under the GitSync's earlier UID. It is called from a worker. */
public final class CheckpointLoader {
    private final App app;

    public CheckpointLoader(App app) {
        this.app = app;
    }

    /** For a GitSync with no checkpoint of its own: fills {@code store} from a restored one, if there is one. */
    public Optional<CheckpointStore.Contents> start(CheckpointStore store) {
        return RestoredCheckpoint.find(app.services.api(), app.sync(), true).map(restored -> {
            List<ObjectCheckpoint> objects = restored.objects();
            store.put(restored.head());
            objects.forEach(store::put);
            store.save();
            finish(restored);
            return new CheckpointStore.Contents(restored.head(), objects);
        });
    }

    /** For one that arrives after the objects were adopted: it settles what the adoption left in doubt. */
    public void catchUp() {
        boolean inDoubt = app.mailbox.ask(() -> app.inventory.noteworthy.values().stream()
                .anyMatch(object -> object.state != null && object.state.hasUncertainFields()));
        RestoredCheckpoint.find(app.services.api(), app.sync(), inDoubt).ifPresent(restored -> {
            if (app.mailbox.ask(() -> recall(restored))) {
                app.recorder.save();
                finish(restored);
            }
        });
    }

    /** Returns false if the first deploy has yet to adopt the objects, so that the checkpoint is still needed. */
    private boolean recall(RestoredCheckpoint restored) {
        app.redaction.learn(restored.head().secrets());
        SyncCheckpoint head = app.recorder.head();
        app.recorder.set(
                head.withGenerated(union(head.generated(), restored.head().generated())));
        boolean adopted = !head.revision().isEmpty();
        for (ObjectCheckpoint old : restored.objects()) {
            ManagedObject object = app.inventory.get(old.key());
            ObjectState earlier = old.state();
            if (object != null && object.state != null && earlier != null) {
                app.tracker.revise(object, ObjectPlanner.mergeRestored(object.state, earlier, app.context(object.key)));
            } else if (object != null && object.pending != null) {
                adopted = false;
            }
        }
        return adopted;
    }

    private void finish(RestoredCheckpoint restored) {
        restored.delete();
        app.announce(
                "CheckpointRestored",
                "Read the checkpoint of an earlier GitSync of this name. Its kept fields stay kept, and what only it remembers is not pruned");
    }

    private static <T> Set<T> union(Set<T> one, Set<T> other) {
        return Stream.concat(one.stream(), other.stream()).collect(Collectors.toSet());
    }
}
