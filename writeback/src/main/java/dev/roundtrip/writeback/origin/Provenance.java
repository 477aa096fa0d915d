package dev.roundtrip.writeback.origin;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Says where the strings of a GitSync's declared objects came from. It is saved in the checkpoint, so that redaction
 * works after a restart even if Git is down.
 *
 * @param traced false if no string may be treated as a literal of the repository that holds the state branch
 * @param objects omits those that are entirely {@link ObjectOrigin#LITERAL}
 * @param names each name or namespace that came from a secret, with its masked form
 * @param inherited the substrings of the GitSync's own spec that a parent GitSync knows to be secret
 */
public record Provenance(
        boolean traced, Map<ObjectKey, ObjectOrigin> objects, Map<String, String> names, Set<String> inherited) {
    public static final Provenance UNTRACED = new Provenance(false, Map.of(), Map.of(), Set.of());

    /** For a source whose files contain every rendered value literally. */
    public static final Provenance PLAIN = new Provenance(true, Map.of(), Map.of(), Set.of());

    public Provenance {
        objects = Map.copyOf(objects);
        names = Map.copyOf(names);
        inherited = Set.copyOf(inherited);
    }

    public ObjectOrigin of(ObjectKey key) {
        ObjectOrigin origin = objects.get(key);
        if (origin == null) {
            return traced ? ObjectOrigin.LITERAL : ObjectOrigin.EXTERNAL;
        }
        return traced ? origin : new ObjectOrigin(true, Set.of(), origin.parts());
    }

    /** For a state branch in another repository, whose readers may have no access to the source's files. */
    public Provenance withoutLiterals() {
        return new Provenance(false, objects, names, inherited);
    }

    public Provenance with(ObjectKey key, ObjectOrigin origin) {
        if (origin.equals(of(key))) {
            return this;
        }
        Map<ObjectKey, ObjectOrigin> all = new HashMap<>(objects);
        all.put(key, origin);
        return new Provenance(traced, all, names, inherited);
    }

    public Provenance withInherited(Set<String> secrets) {
        return new Provenance(traced, objects, names, secrets);
    }

    @Override
    public String toString() {
        return "Provenance[" + objects.size() + " objects]";
    }
}
