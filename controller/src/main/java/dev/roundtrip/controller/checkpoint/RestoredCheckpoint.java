package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.ObjectState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The checkpoint of an earlier GitSync of the same name, as a restore from a backup leaves it. It may be older than the
 * objects, so it is used only to tell what to keep: it owns nothing, and so can cause no prune and no undo.
 */
public final class RestoredCheckpoint {
    private final CheckpointStore store;
    private final CheckpointStore.Contents contents;

    private RestoredCheckpoint(CheckpointStore store, CheckpointStore.Contents contents) {
        this.store = store;
        this.contents = contents;
    }

    /**
     * The newest that is whole. One that is not may still be arriving, and is passed over.
     *
     * @param unnamed whether to look among those without the label that names their GitSync too, which costs more
     */
    public static Optional<RestoredCheckpoint> find(ApiServer api, GitSync sync, boolean unnamed) {
        for (String uid : CheckpointSecrets.earlierUids(api, sync, unnamed)) {
            CheckpointStore store = new CheckpointStore(new CheckpointSecrets(api, sync, uid));
            try {
                CheckpointStore.Contents contents = store.load();
                if (store.exists()) {
                    return Optional.of(new RestoredCheckpoint(store, contents));
                }
            } catch (UnreadableCheckpointException _) {
                // The objects are then adopted as if there were no checkpoint, which overwrites nothing in doubt.
            }
        }
        return Optional.empty();
    }

    /** The state folder is left out, since {@code takeover} decides whose that is, and so are approvals, which were given for other objects. */
    public SyncCheckpoint head() {
        return contents.head().withFolder("").with(Approvals.NONE);
    }

    /** The objects that Git declared, each with no UID until it has been {@linkplain ObjectState#isRestored seen}. */
    public List<ObjectCheckpoint> objects() {
        return contents.objects().stream().flatMap(RestoredCheckpoint::disowned).toList();
    }

    public void delete() {
        store.delete();
    }

    /** A Job that has run stays applied, or the first deploy would run it again. */
    private static Stream<ObjectCheckpoint> disowned(ObjectCheckpoint object) {
        ObjectState old = object.state();
        if (old == null || !object.standing().isInGit()) {
            return Stream.empty();
        }
        boolean ran = object.standing() == ObjectCheckpoint.Standing.EXPIRED;
        List<Drift> held =
                old.drift().stream().filter(drift -> !drift.givenBack()).toList();
        ObjectState state = new ObjectState("", old.declared(), old.seen(), old.kept(), held, ran);
        return Stream.of(new ObjectCheckpoint(object.key(), state, null, ran, "", object.standing()));
    }
}
