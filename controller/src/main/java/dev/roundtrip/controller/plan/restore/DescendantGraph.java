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
 * Tracks which objects descend from the managed ones, by reference or by owner. Each descendant is attached to just one
 * of its parents. So a change only visits its subtree, and objects that own each other are not kept by that alone.
 */
public final class DescendantGraph {
    /** @param owners the UIDs of the object's owners */
    public record Links(String uid, List<ComposedRef> composed, List<String> owners) {}

    /** The objects and references for which {@link #descends} or {@link #isReferenced} may have changed. */
    public record Changes(Set<ObjectKey> objects, Set<ComposedRef> references) {}

    private static final class Node {
        final ObjectKey key;
        final Links links;
        final Set<Node> children = new HashSet<>();

        @Nullable
        Node parent;

        boolean attached;

        Node(ObjectKey key, Links links) {
            this.key = key;
            this.links = links;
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
    private final Map<ObjectKey, Node> candidates = new HashMap<>();
    private final Index<String> byOwner = new Index<>();

    // These indexes hold attached nodes only.
    private final Index<String> byUid = new Index<>();
    private final Index<ComposedRef> byReference = new Index<>();
    private final Index<ObjectKey> byTarget = new Index<>();

    private Changes changes = new Changes(new HashSet<>(), new HashSet<>());

    /** Adds, updates or, with null, removes a managed object. Returns whether anything changed. */
    public boolean setManaged(ObjectKey key, @Nullable Links links) {
        return replace(roots, key, links, true);
    }

    /** The same for an object that may be a descendant. It can be seen before its parent is. */
    public boolean setCandidate(ObjectKey key, @Nullable Links links) {
        return replace(candidates, key, links, false);
    }

    public boolean descends(ObjectKey key) {
        Node node = candidates.get(key);
        return node != null && node.attached;
    }

    /** Whether it has owners, and so could still turn out to be a descendant without changing itself. */
    public boolean hasOwners(ObjectKey key) {
        Node node = candidates.get(key);
        return node != null && !node.links.owners().isEmpty();
    }

    /** Whether a managed object or a descendant holds this reference. */
    public boolean isReferenced(ComposedRef reference) {
        return !byReference.at(reference).isEmpty();
    }

    /** Returns the changes since the last call. */
    public Changes takeChanges() {
        Changes taken = changes;
        changes = new Changes(new HashSet<>(), new HashSet<>());
        return taken;
    }

    private boolean replace(Map<ObjectKey, Node> nodes, ObjectKey key, @Nullable Links links, boolean root) {
        Node old = nodes.get(key);
        if (old == null ? links == null : old.links.equals(links)) {
            return false;
        }
        changes.objects().add(key);
        List<Node> detached = new ArrayList<>();
        if (old != null) {
            nodes.remove(key);
            old.links.owners().forEach(uid -> byOwner.set(uid, old, false));
            detached.addAll(detach(old));
        }
        if (links != null) {
            Node node = new Node(key, links);
            nodes.put(key, node);
            links.owners().forEach(uid -> byOwner.set(uid, node, true));
            if (root) {
                attach(node, null);
            }
            detached.add(node);
        }
        detached.forEach(this::seekParent);
        return true;
    }

    /** Returns the nodes that were attached below it. */
    private List<Node> detach(Node top) {
        if (top.parent != null) {
            top.parent.children.remove(top);
        }
        List<Node> all = new ArrayList<>(List.of(top));
        for (int i = 0; i < all.size(); i++) {
            Node node = all.get(i);
            all.addAll(node.children);
            node.children.clear();
            mark(node, null, false);
        }
        return all.subList(1, all.size());
    }

    private void seekParent(Node node) {
        if (!node.attached) {
            Stream.concat(
                            Stream.of(byTarget.at(node.key)),
                            node.links.owners().stream().map(byUid::at))
                    .filter(parents -> !parents.isEmpty())
                    .findFirst()
                    .ifPresent(parents -> attach(node, parents.iterator().next()));
        }
    }

    private void attach(Node top, @Nullable Node parent) {
        mark(top, parent, true);
        List<Node> all = new ArrayList<>(List.of(top));
        for (int i = 0; i < all.size(); i++) {
            Node node = all.get(i);
            List<@Nullable Node> children = new ArrayList<>(byOwner.at(node.links.uid()));
            node.links.composed().forEach(ref -> keysOf(ref).forEach(key -> children.add(candidates.get(key))));
            for (Node child : children) {
                if (child != null && !child.attached) {
                    mark(child, node, true);
                    all.add(child);
                }
            }
        }
    }

    private void mark(Node node, @Nullable Node parent, boolean attached) {
        node.attached = attached;
        node.parent = parent;
        if (parent != null) {
            parent.children.add(node);
        }
        byUid.set(node.links.uid(), node, attached);
        for (ComposedRef ref : node.links.composed()) {
            byReference.set(ref, node, attached);
            keysOf(ref).forEach(key -> byTarget.set(key, node, attached));
        }
        changes.objects().add(node.key);
        changes.references().addAll(node.links.composed());
    }

    private static List<ObjectKey> keysOf(ComposedRef ref) {
        return List.of(ref.key(true), ref.key(false));
    }
}
