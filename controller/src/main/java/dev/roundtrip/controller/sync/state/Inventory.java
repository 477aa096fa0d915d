package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A GitSync's objects, with indexes so that reporting costs what is noteworthy and not what exists. */
public final class Inventory {
    private final App app;
    private final Map<ObjectKey, ManagedObject> objects = new HashMap<>();
    private final Set<ObjectKey> counted = new HashSet<>();

    /** Objects in Git that are missing or not healthy. */
    public final NavigableMap<ObjectKey, ManagedObject> unhealthy = new TreeMap<>();

    /** Objects that Git has dropped. */
    public final NavigableMap<ObjectKey, ManagedObject> dropped = new TreeMap<>();

    /** Objects with kept fields, drift or a contest. */
    public final NavigableMap<ObjectKey, ManagedObject> noteworthy = new TreeMap<>();

    public Inventory(App app) {
        this.app = app;
    }

    public @Nullable ManagedObject get(ObjectKey key) {
        return objects.get(key);
    }

    public ManagedObject track(ObjectKey key) {
        return objects.computeIfAbsent(key, ManagedObject::new);
    }

    public void restore(ObjectCheckpoint record) {
        ManagedObject object = new ManagedObject(record);
        objects.put(object.key, object);
        index(object);
    }

    public boolean holds(ManagedObject object) {
        return object.equals(objects.get(object.key));
    }

    public List<ManagedObject> all() {
        return List.copyOf(objects.values());
    }

    public int size() {
        return objects.size();
    }

    /** How many objects Git declares. */
    public int count() {
        return counted.size();
    }

    /** To be called after any change to an object's record. */
    public void changed(ManagedObject object) {
        if (holds(object)) {
            index(object);
            app.recorder.touch(object.key);
        }
    }

    public void forget(ManagedObject object) {
        if (!objects.remove(object.key, object)) {
            return;
        }
        object.state = null;
        object.pending = null;
        object.contest = null;
        index(object);
        app.recorder.touch(object.key);
        app.lookout.forget(object.key);
        app.holds.forget(object.key);
        app.services.board().release(object.key, app.id);
    }

    /** To be called after a change to its health or contest, which are not recorded. */
    public void index(ManagedObject object) {
        ObjectState state = object.reported();
        boolean inGit = object.isRemembered() && object.standing.isInGit();
        boolean healthy = object.standing == ObjectCheckpoint.Standing.EXPIRED
                || (object.health != null && object.health.state() == Health.State.HEALTHY);
        if (inGit) {
            counted.add(object.key);
        } else {
            counted.remove(object.key);
        }
        enter(unhealthy, object, inGit && !healthy);
        enter(dropped, object, object.isRemembered() && !inGit);
        enter(noteworthy, object, object.contest != null || (state != null && !state.matchesGit()));
        app.redaction.consider(object);
        app.children.consider(object);
        if (Autoscaler.isKind(object.key)) {
            app.autoscalers.declare(object.key, inGit && object.owned ? object.declared() : null);
        }
        app.status.touch();
    }

    private static void enter(Map<ObjectKey, ManagedObject> index, ManagedObject object, boolean member) {
        if (member) {
            index.put(object.key, object);
        } else {
            index.remove(object.key);
        }
    }
}
