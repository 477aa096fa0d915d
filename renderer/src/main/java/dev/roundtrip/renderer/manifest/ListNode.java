package dev.roundtrip.renderer.manifest;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * The array node of every tree that {@link Json} makes. A long list builds an {@link ItemIndex} on the first lookup by
 * name, so that following a path does not get slower as the list grows.
 *
 * <p>The list notices added, removed and replaced items, but not a change inside an item. So a field that names an item
 * must be changed through {@link FieldPath}, which reports the change.
 */
final class ListNode extends ArrayNode {
    private static final long serialVersionUID = 1;

    /** A shorter list is searched faster than it is indexed. */
    private static final int LONG = 16;

    static final JsonNodeFactory FACTORY = new Factory();

    private final transient Items items;

    private ListNode(Items items) {
        super(FACTORY, items);
        this.items = items;
    }

    /** Null unless {@code list} is long. */
    static @Nullable ItemIndex indexOf(JsonNode list) {
        return list.size() >= LONG && list instanceof ListNode node ? node.items.index() : null;
    }

    /** Reports a change at or below one field of the item at {@code position}. */
    static void changed(JsonNode list, int position, String field) {
        ItemIndex index = list instanceof ListNode node ? node.items.currentIndex() : null;
        if (index != null) {
            index.changed(position, field);
        }
    }

    private static final class Factory extends JsonNodeFactory {
        private static final long serialVersionUID = 1;

        @Override
        public ArrayNode arrayNode() {
            return arrayNode(0);
        }

        @Override
        public ArrayNode arrayNode(int capacity) {
            return new ListNode(new Items(capacity));
        }
    }

    /** Updates the index when a single item changes. After any other change the index is rebuilt. */
    private static final class Items extends ArrayList<JsonNode> {
        private static final long serialVersionUID = 1;

        private transient @Nullable ItemIndex index;
        private int indexedAt;

        Items(int capacity) {
            super(capacity);
        }

        /** Several threads may read one tree. */
        synchronized ItemIndex index() {
            ItemIndex current = currentIndex();
            index = current == null ? new ItemIndex(List.copyOf(this)) : current;
            indexedAt = modCount;
            return index;
        }

        @Nullable
        ItemIndex currentIndex() {
            return indexedAt == modCount ? index : null;
        }

        @Override
        public boolean add(JsonNode item) {
            if (index == null) {
                return super.add(item);
            }
            add(size(), item);
            return true;
        }

        @Override
        public void add(int position, JsonNode item) {
            ItemIndex current = currentIndex();
            super.add(position, item);
            // An empty item is about to be filled, as after addObject.
            if (current != null && !item.isEmpty()) {
                current.inserted(position, item);
                indexedAt = modCount;
            }
        }

        @Override
        public JsonNode remove(int position) {
            ItemIndex current = currentIndex();
            JsonNode removed = super.remove(position);
            if (current != null) {
                current.removed(position);
                indexedAt = modCount;
            }
            return removed;
        }

        @Override
        public JsonNode set(int position, JsonNode item) {
            JsonNode replaced = super.set(position, item);
            ItemIndex current = currentIndex();
            if (current != null) {
                current.replaced(position, item);
            }
            return replaced;
        }
    }
}
