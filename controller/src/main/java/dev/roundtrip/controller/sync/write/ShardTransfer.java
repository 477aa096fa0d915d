package dev.roundtrip.controller.sync.write;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.fleet.Peers;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.controller.redaction.RedactorSetup;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.SecretKnowledge;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * From a deploy's worker: takes over the objects that a GitSync of another shard has dropped. Shards share no memory,
 * so the giver's checkpoint says what it has dropped and which fields it kept. It lets go when it sees the new owner's
 * annotation on the object, and prunes nothing until the receiver's status shows that it has rendered the same commit.
 */
public final class ShardTransfer {
    private final App app;
    private final Peers peers;

    ShardTransfer(App app, Peers peers) {
        this.app = app;
        this.peers = peers;
    }

    /** On the loop: those of the objects that another shard's GitSync has marked as its own, each with that owner. */
    public Map<ObjectKey, String> ownersOf(Collection<ObjectKey> keys) {
        Map<ObjectKey, String> owners = new HashMap<>();
        for (ObjectKey key : peers.hasOtherShards() ? keys : List.<ObjectKey>of()) {
            ManagedObject object = app.inventory.get(key);
            if (object != null && isOfOtherShard(object)) {
                owners.put(key, object.marked);
            }
        }
        return owners;
    }

    /** On the loop. */
    boolean isOfOtherShard(ManagedObject object) {
        return object.live != null
                && !object.marked.equals(app.id)
                && peers.inOtherShard(object.marked).isPresent();
    }

    /** Takes what has been dropped, and returns the rest with their owners. */
    Map<ObjectKey, String> take(Collection<ObjectKey> keys) {
        Map<ObjectKey, String> owners = app.mailbox.ask(() -> ownersOf(keys));
        for (String giver : Set.copyOf(owners.values())) {
            peers.inOtherShard(giver).filter(sync -> !sync.spec().suspend()).ifPresent(sync -> takeFrom(sync, owners));
        }
        return owners;
    }

    /** Removes from {@code owners} what it takes. */
    private void takeFrom(GitSync giver, Map<ObjectKey, String> owners) {
        CheckpointStore.Contents checkpoint;
        try {
            checkpoint = new CheckpointStore(app.services.api(), giver).load();
        } catch (UnreadableCheckpointException _) {
            // The giver may be writing it just now. The deploy is tried again.
            return;
        }
        SecretKnowledge knowledge = new SecretKnowledge();
        RedactorSetup.load(knowledge, checkpoint);
        RedactorSetup.useProvenance(knowledge, giver.spec(), checkpoint.head().provenance());
        for (ObjectCheckpoint object : checkpoint.objects()) {
            ObjectState state = object.state();
            if (state != null
                    && !object.standing().isInGit()
                    && giver.id().equals(owners.get(object.key()))
                    && receive(state, ObjectSecrets.of(state, giver.spec(), knowledge))) {
                owners.remove(object.key());
            }
        }
    }

    /** Writes the giver's last manifest under this GitSync's mark, so that the hand-over does not depend on the deploy's success. */
    private boolean receive(ObjectState state, ObjectSecrets secrets) {
        ObjectKey key = state.key();
        if (!app.claims.mayWrite(key)
                || !app.services.board().claim(key, app.id).equals(app.id)) {
            return false;
        }
        ManagedObject object = app.mailbox.ask(() -> app.inventory.track(key));
        try (ObjectWriteSession turn = ObjectWriteSession.take(app, object)) {
            try {
                if (app.mailbox.ask(() -> app.claims.inherit(state, secrets))) {
                    app.recorder.save();
                    Applier.apply(app, turn, state.declared(), app.mailbox.ask(app.deployer::current));
                    app.mailbox.call(() -> app.journal.declared(object, app.deployer.current()));
                }
                return true;
            } catch (ApiException | Refusal e) {
                app.log(key + " could not be taken over: " + app.mailbox.ask(() -> app.explain(object, e, null)));
                app.mailbox.call(() -> app.inventory.forget(object));
                return false;
            }
        }
    }
}
