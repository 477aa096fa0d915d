package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.cluster.Sighting;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.Reclaim;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.FieldRecord;
import dev.roundtrip.writeback.Redactor;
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
final class Tracked {
    final ObjectKey key;

    @Nullable
    ObjectState state;

    /** While {@link Fights} holds writes back, the state before them. */
    @Nullable
    ObjectState recorded;

    /** A reclaim that has not been answered. It is reported only once it has changed the object, since it may be refused. */
    @Nullable
    Reclaim reclaim;

    @Nullable
    Manifest pending;

    boolean owned;
    String appliedUid = "";
    Remembered.Standing standing = Remembered.Standing.DECLARED;

    /** Where it is watched and written. Null while its kind is not served. */
    @Nullable
    Resource resource;

    /** Whether a sighting has been judged. Until then a null {@link #live} says nothing. */
    boolean loaded;

    /** The whole object, or null if it does not exist. */
    @Nullable
    Manifest live;

    /** The GitSync that the live object names as its owner, or the empty string. */
    String marked = "";

    String version = "";
    final Deque<Sighting> inbox = new ArrayDeque<>(2);

    /** Whether a worker is writing or probing it. Sightings then wait, as one of them may be that worker's own write. */
    boolean busy;

    /** The deploy that is deleting it, to which its going is credited. */
    @Nullable
    Revision deletedBy;

    @Nullable
    Health health;

    @Nullable
    Contest contest;

    /** When it was last seen to go, or the epoch. */
    Instant goneAt = Instant.EPOCH;

    /** The safeguarded fields that an Event has told of. */
    Set<FieldPath> warned = Set.of();

    private record Shown(ObjectState state, boolean undoing, boolean held, List<FieldRecord> fields) {}

    private @Nullable Shown shown;

    Tracked(ObjectKey key) {
        this.key = key;
    }

    Tracked(Remembered record) {
        this(record.key());
        state = record.state();
        pending = record.pending();
        owned = record.owned();
        appliedUid = record.appliedUid();
        standing = record.standing();
        warned = ObjectEvents.safeguarded(state);
    }

    Remembered toRecord() {
        return new Remembered(key, state, pending, owned, appliedUid, standing);
    }

    /** False for an object that a deploy has only looked at. */
    boolean isRemembered() {
        return state != null || pending != null;
    }

    /** The manifest that it is held to or, before its first write, the one that is wanted. */
    @Nullable
    Manifest declared() {
        return state == null ? pending : state.declared();
    }

    /** The state that the status and the summary tell of. */
    @Nullable
    ObjectState reported() {
        if (state != null && recorded != null) {
            return recorded;
        }
        return reclaim != null && reclaim.after().equals(state) ? reclaim.before() : state;
    }

    /** Kept fields and drift. Every summary lists them all, so they are worked out once for each state. */
    List<FieldRecord> fields(boolean undoing, boolean held) {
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
    boolean isWatchedFor(Manifest manifest) {
        return loaded
                && !version.isEmpty()
                && resource != null
                && resource.apiVersion().equals(manifest.apiVersion());
    }

    /** Whether that GitSync has written the manifest. An object that was handed over names the giver until its first write. */
    boolean isAt(Manifest manifest, String sync) {
        boolean received = live != null && !marked.isEmpty() && !marked.equals(sync);
        return state != null && pending == null && owned && !received && state.isAt(manifest);
    }

    /** Puts its paths into redacted words, and reads the object only once for all of them. */
    Function<FieldPath, String> paths(Redactor redactor) {
        JsonNode seen = state == null ? Json.ABSENT : state.seen().tree();
        return path -> redactor.path(key, path, seen);
    }

    boolean isMissing() {
        return loaded && live == null;
    }

    /** Whether the watch has delivered this sighting or a later one. */
    boolean hasHeardOf(Sighting sighting) {
        return (loaded || !inbox.isEmpty())
                && !sighting.isAfter(inbox.isEmpty() ? version : inbox.getLast().version());
    }

    /** The path for requests. Only a loaded object is written, and that has one. */
    String path() {
        return Objects.requireNonNull(resource).path(key);
    }
}
