package dev.roundtrip.renderer.manifest;

import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * A list of values that each have a {@link FieldPath}. It finds the values above, at or below a path without scanning
 * the list, with the same result as trying {@link FieldPath#covers} on each. Results are in the list's order. It is not
 * thread-safe, and cannot be changed by position or through an iterator.
 */
public final class PathList<T> extends AbstractList<T> {
    private record Entry<T>(long rank, FieldPath path, T value) {}

    private final Function<T, FieldPath> pathOf;
    private final NavigableMap<Long, T> values = new TreeMap<>();
    private final Node root = new Node(FieldPath.ROOT);
    private @Nullable List<T> snapshot;

    private PathList(Function<T, FieldPath> pathOf) {
        this.pathOf = pathOf;
    }

    public static <T> PathList<T> of(Collection<T> values, Function<T, FieldPath> pathOf) {
        PathList<T> list = new PathList<>(pathOf);
        values.forEach(list::add);
        return list;
    }

    public static PathList<FieldPath> of(Collection<FieldPath> paths) {
        return of(paths, path -> path);
    }

    /** The values at {@code path} or above it. */
    public List<T> covering(FieldPath path, JsonNode... objects) {
        if (isEmpty()) {
            return List.of();
        }
        List<Entry<T>> found = new ArrayList<>(root.entries);
        List<Node> level = List.of(root);
        for (int depth = 0; depth < path.length() && !level.isEmpty(); depth++) {
            level = descend(level, path, depth, objects);
            level.forEach(node -> found.addAll(node.entries));
        }
        return inOrder(found, entry -> entry.path.covers(path, objects));
    }

    public boolean covers(FieldPath path, JsonNode... objects) {
        return !covering(path, objects).isEmpty();
    }

    /** The values at {@code path} or below it. */
    public List<T> within(FieldPath path, JsonNode... objects) {
        List<Node> level = List.of(root);
        for (int depth = 0; depth < path.length() && !level.isEmpty(); depth++) {
            level = descend(level, path, depth, objects);
        }
        List<Entry<T>> found = new ArrayList<>();
        for (Deque<Node> left = new ArrayDeque<>(level); !left.isEmpty(); ) {
            Node node = left.pop();
            found.addAll(node.entries);
            left.addAll(node.children.values());
        }
        return inOrder(found, entry -> path.covers(entry.path, objects));
    }

    @Override
    public boolean add(T value) {
        put(values.isEmpty() ? 0 : values.lastKey() + 1, value);
        return true;
    }

    @Override
    public void addFirst(T value) {
        put(values.isEmpty() ? 0 : values.firstKey() - 1, value);
    }

    /** Puts {@code with} in the place of {@code value}, if that is in the list. */
    public void replace(T value, T with) {
        Entry<T> entry = take(value);
        if (entry != null) {
            put(entry.rank, with);
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    public boolean remove(Object value) {
        return take((T) value) != null;
    }

    @Override
    public boolean removeIf(Predicate<? super T> which) {
        List<T> going = stream().filter(which).toList();
        going.forEach(this::remove);
        return !going.isEmpty();
    }

    @Override
    public T get(int position) {
        if (snapshot == null) {
            snapshot = List.copyOf(values.values());
        }
        return snapshot.get(position);
    }

    @Override
    public int size() {
        return values.size();
    }

    private void put(long rank, T value) {
        FieldPath path = pathOf.apply(value);
        Node node = root;
        for (Step step : path.steps()) {
            node = node.child(step);
        }
        node.entries.add(new Entry<>(rank, path, value));
        values.put(rank, value);
        changed();
    }

    private @Nullable Entry<T> take(T value) {
        List<Step> steps = pathOf.apply(value).steps();
        List<Node> way = new ArrayList<>(List.of(root));
        for (Step step : steps) {
            Node next = way.getLast().children.get(step);
            if (next == null) {
                return null;
            }
            way.add(next);
        }
        Entry<T> entry = way.getLast().entries.stream()
                .filter(each -> each.value.equals(value))
                .findFirst()
                .orElse(null);
        if (entry != null) {
            way.getLast().entries.remove(entry);
            values.remove(entry.rank);
            for (int i = steps.size(); i > 0 && way.get(i).isEmpty(); i--) {
                way.get(i - 1).children.remove(steps.get(i - 1));
            }
            changed();
        }
        return entry;
    }

    private void changed() {
        snapshot = null;
        modCount++;
    }

    private List<T> inOrder(List<Entry<T>> candidates, Predicate<Entry<T>> which) {
        return candidates.isEmpty()
                ? List.of()
                : candidates.stream()
                        .filter(which)
                        .sorted(Comparator.comparingLong(Entry::rank))
                        .map(Entry::value)
                        .toList();
    }

    /** The nodes that the next step of {@code path} may lead to. It may return too many, but never too few. */
    private List<Node> descend(List<Node> level, FieldPath path, int depth, JsonNode[] objects) {
        Step step = path.steps().get(depth);
        List<Node> below = new ArrayList<>();
        for (Node node : level) {
            if (!node.canLookUp(step)) {
                below.addAll(node.children.values());
                continue;
            }
            for (Step candidate : node.stepsLike(step, path, objects)) {
                Node child = node.children.get(candidate);
                if (child != null) {
                    below.add(child);
                }
            }
        }
        return below;
    }

    private final class Node {
        final FieldPath path;
        final List<Entry<T>> entries = new ArrayList<>(1);
        final Map<Step, Node> children = new HashMap<>();

        /** Null while all children are fields, and none is a list item. */
        private @Nullable Names names;

        Node(FieldPath path) {
            this.path = path;
        }

        boolean isEmpty() {
            return entries.isEmpty() && children.isEmpty();
        }

        /** False if all children must be tried: for a wildcard, or if items are named both by position and by fields. */
        boolean canLookUp(Step step) {
            return step instanceof Step.Field
                    || (step instanceof Step.Item && (names == null || !names.hasPositions))
                    || (step instanceof Step.Index && (names == null || names.shapes.isEmpty()));
        }

        Node child(Step step) {
            if (!(step instanceof Step.Field)) {
                names = names == null ? new Names() : names;
                names.add(step);
            }
            return children.computeIfAbsent(step, _ -> new Node(path.child(step)));
        }

        /** The child steps that may mean the same as {@code step}, which is part of the path {@code asked}. */
        Set<Step> stepsLike(Step step, FieldPath asked, JsonNode[] objects) {
            if (names == null) {
                return Set.of(step);
            }
            Set<Step> found = new HashSet<>(names.wildcards);
            found.add(step);
            if (step instanceof Step.Item item) {
                found.addAll(names.agreeingWith(item));
                if (names.hasOtherShapesThan(item)) {
                    for (JsonNode object : objects) {
                        names.addNamesOf(item, path.get(object), found);
                        names.addNamesOf(item, asked.prefix(path.length()).get(object), found);
                    }
                }
            }
            return found;
        }
    }

    /** The steps into one list. An item has one name for each set of fields that is used to identify items. */
    private static final class Names {
        boolean hasPositions;

        final Set<Step> wildcards = new HashSet<>();

        private final Set<Step> known = new HashSet<>();
        private final Set<Set<String>> shapes = new HashSet<>();
        private final List<Step.Item> steps = new ArrayList<>();

        /** The fields of each of {@link #steps}, as a list that can be searched by them. */
        private final ArrayNode fields = Json.array();

        void add(Step step) {
            if (step instanceof Step.Index) {
                hasPositions = true;
            } else if (!(step instanceof Step.Item item)) {
                wildcards.add(step);
            } else if (known.add(item)) {
                shapes.add(item.fields().keySet());
                steps.add(item);
                fields.add(Json.object().setAll(item.fields()));
            }
        }

        boolean hasOtherShapesThan(Step.Item item) {
            return shapes.size() > 1 || !shapes.contains(item.fields().keySet());
        }

        List<Step.Item> agreeingWith(Step.Item item) {
            return item.positionsIn(fields).stream().map(steps::get).toList();
        }

        /** Adds the other names of what {@code name} finds in {@code list}. */
        void addNamesOf(Step.Item name, JsonNode list, Set<Step> found) {
            List<Integer> positions = name.positionsIn(list);
            for (int position : positions.isEmpty() ? List.of(name.indexIn(list)) : positions) {
                JsonNode item = list.path(position);
                for (Set<String> shape : shapes) {
                    Map<String, JsonNode> present =
                            shape.stream().filter(item::has).collect(Collectors.toMap(field -> field, item::path));
                    if (!present.isEmpty() || shape.isEmpty()) {
                        found.addAll(agreeingWith(new Step.Item(present)));
                    }
                }
            }
        }
    }
}
