package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.ownership.Reclaim;
import dev.roundtrip.controller.preview.FieldRecords;
import dev.roundtrip.controller.sync.drift.DriftEvents;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.model.FieldRecord;
import dev.roundtrip.writeback.redact.Redactor;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One object of a GitSync: its record, the last sighting that was judged, and those that wait their turn. */
public final class ManagedObject {
    public final ObjectKey key;

    public @Nullable ObjectState state;

    /** While {@code OperatorFights} holds writes back, the state before them. */
    public @Nullable ObjectState recorded;

    /** A reclaim that has not been answered. It is reported only once it has changed the object, since it may be refused. */
    public @Nullable Reclaim reclaim;

    public @Nullable Manifest pending;

    public boolean owned;
    public String appliedUid = "";
    public ObjectCheckpoint.Standing standing = ObjectCheckpoint.Standing.DECLARED;

    /** Where it is watched and written. Null while its kind is not served. */
    public @Nullable ApiResource resource;

    /** Whether a sighting has been judged. Until then a null {@link #live} says nothing. */
    public boolean loaded;

    /** The whole object, or null if it does not exist. */
    public @Nullable Manifest live;

    /** The GitSync that the live object names as its owner, or the empty string. */
    public String marked = "";

    public String version = "";
    public final Deque<ObjectEvent> inbox = new ArrayDeque<>(2);

    /** Whether a worker is writing or probing it. Sightings then wait, as one of them may be that worker's own write. */
    public boolean busy;

    /** The deploy that is deleting it, to which its going is credited. */
    public @Nullable Revision deletedBy;

    public @Nullable Health health;

    public @Nullable RevertBackoff contest;

    /** When it was last seen to go, or the epoch. */
    public Instant goneAt = Instant.EPOCH;

    /** The safeguarded fields that an Event has told of. */
    public Set<FieldPath> warned = Set.of();

    private record Shown(ObjectState state, boolean undoing, boolean held, List<FieldRecord> fields) {}

    private @Nullable Shown shown;

    ManagedObject(ObjectKey key) {
        this.key = key;
    }

    ManagedObject(ObjectCheckpoint record) {
        this(record.key());
        state = record.state();
        pending = record.pending();
        owned = record.owned();
        appliedUid = record.appliedUid();
        standing = record.standing();
        warned = DriftEvents.safeguarded(state);
    }

    public ObjectCheckpoint toRecord() {
        return new ObjectCheckpoint(key, state, pending, owned, appliedUid, standing);
    }

    /** False for an object that a deploy has only looked at. */
    public boolean isRemembered() {
        return state != null || pending != null;
    }

    /** The manifest that it is held to or, before its first write, the one that is wanted. */
    public @Nullable Manifest declared() {
        return state == null ? pending : state.declared();
    }

    /** The state that the status and the summary tell of. */
    public @Nullable ObjectState reported() {
        if (state != null && recorded != null) {
            return recorded;
        }
        return reclaim != null && reclaim.after().equals(state) ? reclaim.before() : state;
    }

    /** Kept fields and drift. Every summary lists them all, so they are worked out once for each state. */
    public List<FieldRecord> fields(boolean undoing, boolean held) {
        ObjectState state = reported();
        if (state == null) {
            return List.of();
        }
        if (shown == null
                || shown.undoing() != undoing
                || shown.held() != held
                || !shown.state().equals(state)) {
            shown = new Shown(state, undoing, held, FieldRecords.of(state, undoing, held));
        }
        return shown.fields();
    }

    /** Whether it has been sighted at the manifest's API version. */
    public boolean isWatchedFor(Manifest manifest) {
        return loaded
                && !version.isEmpty()
                && resource != null
                && resource.apiVersion().equals(manifest.apiVersion());
    }

    /** Whether that GitSync has written the manifest. An object that was handed over names the giver until its first write. */
    public boolean isAt(Manifest manifest, String sync) {
        boolean received = live != null && !marked.isEmpty() && !marked.equals(sync);
        return state != null && pending == null && owned && !received && state.isAt(manifest);
    }

    /** Puts its paths into redacted words, and reads the object only once for all of them. */
    public Function<FieldPath, String> paths(Redactor redactor) {
        JsonNode seen = state == null ? Json.ABSENT : state.seen().tree();
        return path -> redactor.path(key, path, seen);
    }

    public boolean isMissing() {
        return loaded && live == null;
    }

    /** Whether the watch has delivered this sighting or a later one. */
    public boolean hasHeardOf(ObjectEvent sighting) {
        return (loaded || !inbox.isEmpty())
                && !sighting.isAfter(inbox.isEmpty() ? version : inbox.getLast().version());
    }

    /** The path for requests. Only a loaded object is written, and that has one. */
    public String path() {
        return Objects.requireNonNull(resource).path(key);
    }
}
