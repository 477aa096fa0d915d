package dev.roundtrip.controller.sync.write;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Settles, from a deploy's worker, which GitSync an object belongs to. */
public final class OwnerResolver {
    /** How long a deploy waits for another GitSync to render the same commit before it reports the wait. */
    public static final Duration PATIENCE = Duration.ofSeconds(5);

    public final ShardTransfer shards;
    private final App app;
    private final OwnerRegistry board;

    public OwnerResolver(App app) {
        this.app = app;
        this.shards = new ShardTransfer(app, app.services.peers());
        this.board = app.services.board();
    }

    /** Claims these objects, taking over those that their owner has dropped. Returns the others with their owners. */
    public Map<ObjectKey, String> take(Collection<ObjectKey> keys) {
        Map<ObjectKey, String> others = new HashMap<>();
        Map<ObjectKey, String> foreign = shards.take(keys);
        keys.stream()
                .filter(key -> !foreign.containsKey(key))
                .forEach(key -> others.put(key, board.claim(key, app.id)));
        others.values().removeIf(app.id::equals);
        if (!others.isEmpty()) {
            board.awaitSiblings(app.id, Set.copyOf(others.values())::contains, PATIENCE);
            others.replaceAll((key, _) -> takeOver(key));
            others.values().removeIf(app.id::equals);
        }
        others.putAll(foreign);
        return others;
    }

    /**
     * On the loop: forgets an object that a GitSync of another shard has marked as its own. Shards share no board, so two
     * can take an object at the same moment, and then the one that wrote last has it.
     *
     * @return whether it did
     */
    public boolean cede(ManagedObject object) {
        if (!object.owned || object.pending != null || !object.inbox.isEmpty() || !shards.isOfOtherShard(object)) {
            return false;
        }
        app.did("Ceded", object.key, "Left to GitSync " + object.marked + " of another shard");
        app.journal.removed(object, app.deployer.current());
        app.inventory.forget(object);
        app.deployer.wake();
        return true;
    }

    /**
     * From the receiver's worker: passes on an object that this GitSync has dropped, leaving it in the cluster. The
     * receiver's record has it before this one lets go, so that a crash loses neither it nor its kept fields.
     */
    public void giveUp(ObjectKey key, BiConsumer<ObjectState, ObjectSecrets> receiver) {
        ManagedObject object = app.mailbox
                .ask(() -> Optional.ofNullable(app.inventory.get(key)))
                .orElse(null);
        if (object == null) {
            return;
        }
        try (ObjectWriteSession turn = ObjectWriteSession.take(app, object)) {
            Optional<ObjectCheckpoint> record = app.mailbox.ask(() -> {
                app.tracker.catchUp(turn.object);
                boolean stays = app.sync().spec().suspend() || object.deletedBy != null || !app.inventory.holds(object);
                return stays ? Optional.empty() : Optional.of(object.toRecord());
            });
            if (record.isPresent()) {
                // Should both records outlive a crash, this one must say that the object was dropped.
                app.recorder.save();
                ObjectState state = record.get().state();
                if (state != null) {
                    receiver.accept(state, ObjectSecrets.of(state, app.sync().spec(), app.redaction.knowledge));
                }
                app.mailbox.call(() -> letGo(object));
            }
        }
    }

    /** From a worker, at the start: forgets the dropped objects that another GitSync's record has taken over. */
    public void finishHandovers() {
        List<ManagedObject> dropped = app.mailbox.ask(() -> List.copyOf(app.inventory.dropped.values()));
        for (ManagedObject object : dropped) {
            board.awaitRecords();
            board.ownerOf(object.key)
                    .filter(owner -> !owner.equals(app.id))
                    .flatMap(board::member)
                    .filter(member -> !lacksRight(member, object.key))
                    .ifPresent(_ -> app.mailbox.call(() -> app.inventory.forget(object)));
        }
    }

    private void letGo(ManagedObject object) {
        app.journal.removed(object, app.deployer.current());
        app.inventory.forget(object);
        app.deployer.nudge();
    }

    /** Blocks. Nobody can write a kind that is not served, so the question is left open. */
    public boolean mayWrite(ObjectKey key) {
        return app.services
                .discovery()
                .kinds()
                .nearest(key.group(), key.kind(), "")
                .map(resource -> AccessReview.isAllowed(app.api, "patch", resource, key.namespace(), key.name()))
                .orElse(true);
    }

    /** From another GitSync's worker. */
    public void disown(ObjectKey key) {
        Optional<ManagedObject> held = app.mailbox.ask(() -> Optional.ofNullable(app.inventory.get(key)));
        held.ifPresent(object -> {
            try (ObjectWriteSession turn = ObjectWriteSession.take(app, object)) {
                app.mailbox.call(() -> letGo(turn.object));
            }
        });
        board.release(key, app.id);
    }

    /**
     * Those that declare an object and cannot be receiving it: they may not write it, and are of another repository,
     * whose commit would not have brought the right along. Blocks.
     */
    Set<String> pretenders(ObjectKey key) {
        return board.receivers(key, app.id).stream()
                .filter(other -> !board.shareRepository(app.id, other))
                .filter(other -> board.member(other)
                        .filter(member -> lacksRight(member, key))
                        .isPresent())
                .collect(Collectors.toSet());
    }

    /** False if in doubt, which leaves the object where it is. */
    private static boolean lacksRight(OwnerRegistry.Member member, ObjectKey key) {
        try {
            return !member.mayWrite(key);
        } catch (ApiException _) {
            return false;
        }
    }

    /** A tenant can edit its record and declare anything, so only the right to write an object backs a claim to it. */
    private String takeOver(ObjectKey key) {
        String holder = board.ownerOf(key).orElse(app.id);
        if (!holder.equals(app.id) && !mayWrite(key)) {
            return holder;
        }
        board.member(holder)
                .filter(member -> !holder.equals(app.id) && lacksRight(member, key))
                .ifPresent(member -> member.disown(key));
        ManagedObject object = app.mailbox.ask(() -> app.inventory.track(key));
        boolean known = app.mailbox.ask(object::isRemembered);
        try {
            board.giver(key).ifPresent(giver -> giver.handOver(key, this::receive));
            return board.claim(key, app.id);
        } finally {
            app.mailbox.call(() -> conclude(object, known));
        }
    }

    private void receive(ObjectState state, ObjectSecrets secrets) {
        app.mailbox.call(() -> inherit(state, secrets));
        app.recorder.save();
    }

    /** Records what has been received, since the apply that follows may change nothing, or else gives it back. */
    private void conclude(ManagedObject object, boolean knownBefore) {
        if (object.state == null) {
            return;
        }
        if (board.ownerOf(object.key).filter(app.id::equals).isPresent()) {
            app.journal.declared(object, app.deployer.current());
        } else if (!knownBefore) {
            app.inventory.forget(object);
        }
    }

    /** On the loop: what the giver kept stays kept, and what it hid stays hidden. Returns whether its state fits the live object. */
    boolean inherit(ObjectState state, ObjectSecrets secrets) {
        app.redaction.receive(secrets);
        ManagedObject object = app.inventory.get(state.key());
        Manifest live = object == null ? null : object.live;
        if (object != null
                && live != null
                && live.apiVersion().equals(state.seen().apiVersion())) {
            ObjectNode tree = live.tree();
            if (state.uid().equals(Json.text(tree, "metadata", "uid"))) {
                object.state = ObjectPlanner.resolve(state, tree, Json.ABSENT, app.context(object.key))
                        .state();
                object.appliedUid = state.uid();
                object.owned = true;
                app.inventory.changed(object);
                return true;
            }
        }
        return false;
    }
}
