package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.Autoscaler;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.record.Remembered;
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
final class Inventory {
    private final App app;
    private final Map<ObjectKey, Tracked> objects = new HashMap<>();
    private final Set<ObjectKey> counted = new HashSet<>();

    /** Objects in Git that are missing or not healthy. */
    final NavigableMap<ObjectKey, Tracked> unhealthy = new TreeMap<>();

    /** Objects that Git has dropped. */
    final NavigableMap<ObjectKey, Tracked> dropped = new TreeMap<>();

    /** Objects with kept fields, drift or a contest. */
    final NavigableMap<ObjectKey, Tracked> noteworthy = new TreeMap<>();

    Inventory(App app) {
        this.app = app;
    }

    @Nullable
    Tracked get(ObjectKey key) {
        return objects.get(key);
    }

    Tracked track(ObjectKey key) {
        return objects.computeIfAbsent(key, Tracked::new);
    }

    void restore(Remembered record) {
        Tracked object = new Tracked(record);
        objects.put(object.key, object);
        index(object);
    }

    boolean holds(Tracked object) {
        return object.equals(objects.get(object.key));
    }

    List<Tracked> all() {
        return List.copyOf(objects.values());
    }

    int size() {
        return objects.size();
    }

    /** How many objects Git declares. */
    int count() {
        return counted.size();
    }

    /** To be called after any change to an object's record. */
    void changed(Tracked object) {
        if (holds(object)) {
            index(object);
            app.recorder.touch(object.key);
        }
    }

    void forget(Tracked object) {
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
    void index(Tracked object) {
        ObjectState state = object.reported();
        boolean inGit = object.isRemembered() && object.standing.isInGit();
        boolean healthy = object.standing == Remembered.Standing.EXPIRED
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

    private static void enter(Map<ObjectKey, Tracked> index, Tracked object, boolean member) {
        if (member) {
            index.put(object.key, object);
        } else {
            index.remove(object.key);
        }
    }
}
