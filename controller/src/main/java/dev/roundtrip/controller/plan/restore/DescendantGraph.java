package dev.roundtrip.controller.plan.restore;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which objects descend from the managed ones, by reference or by owner. Each descendant hangs from one of its parents,
 * so a change costs only what hangs below it, and objects that own each other in a ring do not keep each other.
 */
public final class DescendantGraph {
    /** @param owners UIDs */
    public record Links(String uid, List<ComposedRef> composed, List<String> owners) {}

    /** What may have a new answer from {@link #descends} or {@link #isReferenced}. */
    public record Changes(Set<ObjectKey> objects, Set<ComposedRef> references) {}

    private static final class Node {
        final ObjectKey key;
        final Links ties;
        final Set<Node> below = new HashSet<>();

        @Nullable
        Node above;

        boolean attached;

        Node(ObjectKey key, Links ties) {
            this.key = key;
            this.ties = ties;
        }
    }

    private static final class Index<K> {
        private final Map<K, Set<Node>> nodes = new HashMap<>();

        Set<Node> at(K key) {
            return nodes.getOrDefault(key, Set.of());
        }

        void set(K key, Node node, boolean present) {
            if (present) {
                nodes.computeIfAbsent(key, _ -> new HashSet<>()).add(node);
            } else {
                nodes.computeIfPresent(key, (_, all) -> all.remove(node) && all.isEmpty() ? null : all);
            }
        }
    }

    private final Map<ObjectKey, Node> roots = new HashMap<>();
    private final Map<ObjectKey, Node> others = new HashMap<>();
    private final Index<String> byOwner = new Index<>();

    // These hold attached nodes only.
    private final Index<String> byUid = new Index<>();
    private final Index<ComposedRef> byReference = new Index<>();
    private final Index<ObjectKey> byTarget = new Index<>();

    private Changes takeChanges = new Changes(new HashSet<>(), new HashSet<>());

    /** A managed object. Returns whether that is news. */
    public boolean setManaged(ObjectKey key, @Nullable Links ties) {
        return replace(roots, key, ties, true);
    }

    /** An object that may be a descendant, which can be seen before its parent is. Returns whether that is news. */
    public boolean setCandidate(ObjectKey key, @Nullable Links ties) {
        return replace(others, key, ties, false);
    }

    public boolean descends(ObjectKey key) {
        Node node = others.get(key);
        return node != null && node.attached;
    }

    /** Whether it could yet turn out to descend, without changing itself or being referred to. */
    public boolean hasOwners(ObjectKey key) {
        Node node = others.get(key);
        return node != null && !node.ties.owners().isEmpty();
    }

    /** Whether a managed object or a descendant holds this reference. */
    public boolean isReferenced(ComposedRef reference) {
        return !byReference.at(reference).isEmpty();
    }

    /** Since the last call. */
    public Changes takeChanges() {
        Changes taken = takeChanges;
        takeChanges = new Changes(new HashSet<>(), new HashSet<>());
        return taken;
    }

    private boolean replace(Map<ObjectKey, Node> nodes, ObjectKey key, @Nullable Links ties, boolean root) {
        Node old = nodes.get(key);
        if (old == null ? ties == null : old.ties.equals(ties)) {
            return false;
        }
        takeChanges.objects().add(key);
        List<Node> loose = new ArrayList<>();
        if (old != null) {
            nodes.remove(key);
            old.ties.owners().forEach(uid -> byOwner.set(uid, old, false));
            loose.addAll(detach(old));
        }
        if (ties != null) {
            Node node = new Node(key, ties);
            nodes.put(key, node);
            ties.owners().forEach(uid -> byOwner.set(uid, node, true));
            if (root) {
                attach(node, null);
            }
            loose.add(node);
        }
        loose.forEach(this::seekParent);
        return true;
    }

    /** Returns all that hung below it. */
    private List<Node> detach(Node top) {
        if (top.above != null) {
            top.above.below.remove(top);
        }
        List<Node> all = new ArrayList<>(List.of(top));
        for (int i = 0; i < all.size(); i++) {
            Node node = all.get(i);
            all.addAll(node.below);
            node.below.clear();
            mark(node, null, false);
        }
        return all.subList(1, all.size());
    }

    private void seekParent(Node node) {
        if (!node.attached) {
            Stream.concat(
                            Stream.of(byTarget.at(node.key)),
                            node.ties.owners().stream().map(byUid::at))
                    .filter(parents -> !parents.isEmpty())
                    .findFirst()
                    .ifPresent(parents -> attach(node, parents.iterator().next()));
        }
    }

    private void attach(Node top, @Nullable Node above) {
        mark(top, above, true);
        List<Node> all = new ArrayList<>(List.of(top));
        for (int i = 0; i < all.size(); i++) {
            Node node = all.get(i);
            List<@Nullable Node> children = new ArrayList<>(byOwner.at(node.ties.uid()));
            node.ties.composed().forEach(ref -> keysOf(ref).forEach(key -> children.add(others.get(key))));
            for (Node child : children) {
                if (child != null && !child.attached) {
                    mark(child, node, true);
                    all.add(child);
                }
            }
        }
    }

    private void mark(Node node, @Nullable Node above, boolean attached) {
        node.attached = attached;
        node.above = above;
        if (above != null) {
            above.below.add(node);
        }
        byUid.set(node.ties.uid(), node, attached);
        for (ComposedRef ref : node.ties.composed()) {
            byReference.set(ref, node, attached);
            keysOf(ref).forEach(key -> byTarget.set(key, node, attached));
        }
        takeChanges.objects().add(node.key);
        takeChanges.references().addAll(node.ties.composed());
    }

    private static List<ObjectKey> keysOf(ComposedRef ref) {
        return List.of(ref.key(true), ref.key(false));
    }
}
