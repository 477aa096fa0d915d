package dev.roundtrip.renderer.manifest;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Finds the items of one list by the values of some of their fields. It has a table for each set of fields asked for. */
final class ItemIndex {
    private final List<Slot> slots = new ArrayList<>();
    private final Map<Set<String>, Table> tables = new HashMap<>();

    /** The slots before this one have a valid position. The others are renumbered on demand. */
    private int numbered;

    ItemIndex(List<JsonNode> items) {
        items.forEach(item -> slots.add(new Slot(item)));
    }

    /** As {@link Step.Item#indexIn}. */
    synchronized int first(Map<String, JsonNode> name) {
        Table table = tableFor(name);
        List<Slot> exact = table.find(name, table.fields);
        if (!exact.isEmpty()) {
            return positionOf(exact.getFirst());
        }
        if (table.partialNames.isEmpty()) {
            return -1;
        }
        return table.partialNames.stream()
                .flatMap(fields -> table.find(name, fields).stream().limit(1))
                .mapToInt(this::positionOf)
                .min()
                .orElse(-1);
    }

    /** As {@link Step.Item#positionsIn}. */
    synchronized List<Integer> all(Map<String, JsonNode> name) {
        Table table = tableFor(name);
        return table.find(name, table.fields).stream().map(this::positionOf).toList();
    }

    synchronized void inserted(int position, JsonNode item) {
        Slot slot = new Slot(item);
        slots.add(position, slot);
        numbered = Math.min(numbered, position);
        tables.values().forEach(table -> table.add(slot));
    }

    synchronized void removed(int position) {
        Slot slot = slots.remove(position);
        numbered = Math.min(numbered, position);
        tables.values().forEach(table -> table.remove(slot));
    }

    synchronized void replaced(int position, JsonNode item) {
        Slot slot = slots.get(position);
        slot.item = item;
        tables.values().forEach(table -> table.renew(slot));
    }

    synchronized void changed(int position, String field) {
        for (Table table : tables.values()) {
            if (table.fields.contains(field)) {
                table.renew(slots.get(position));
            }
        }
    }

    private Table tableFor(Map<String, JsonNode> name) {
        Set<String> fields = name.keySet();
        Table table = tables.get(fields);
        if (table == null) {
            table = new Table(List.copyOf(fields));
            slots.forEach(table::add);
            tables.put(Set.copyOf(table.fields), table);
        }
        return table;
    }

    private int positionOf(Slot slot) {
        while (slot.position >= numbered || slots.get(slot.position) != slot) {
            slots.get(numbered).position = numbered++;
        }
        return slot.position;
    }

    private static final class Slot {
        JsonNode item;
        int position;

        Slot(JsonNode item) {
            this.item = item;
        }
    }

    private final class Table {
        final List<String> fields;

        /** The subsets of the fields that occur in items that do not have them all. */
        final Set<List<String>> partialNames = new HashSet<>();

        /** Items with the same name are in the list's order. */
        private final Map<List<JsonKey>, List<Slot>> byName = new HashMap<>();

        private final Map<Slot, List<JsonKey>> names = new HashMap<>();

        Table(List<String> fields) {
            this.fields = fields;
        }

        /** The items that have exactly the fields {@code present}, with the values that {@code name} gives them. */
        List<Slot> find(Map<String, JsonNode> name, List<String> present) {
            List<JsonKey> key = new ArrayList<>(fields.size());
            name.forEach((field, value) -> key.add(new JsonKey(present.contains(field) ? value : Json.ABSENT)));
            return byName.getOrDefault(key, List.of());
        }

        void add(Slot slot) {
            List<String> present = new ArrayList<>(fields.size());
            List<JsonKey> name = new ArrayList<>(fields.size());
            for (String field : fields) {
                // A copy, since a value that is changed in place would be lost in the map.
                name.add(new JsonKey(slot.item.path(field).deepCopy()));
                if (slot.item.has(field)) {
                    present.add(field);
                }
            }
            if (present.isEmpty() && !fields.isEmpty()) {
                return;
            }
            if (present.size() < fields.size()) {
                partialNames.add(present);
            }

            names.put(slot, name);
            List<Slot> sameName = byName.computeIfAbsent(name, _ -> new ArrayList<>(1));
            int found = Collections.binarySearch(sameName, slot, Comparator.comparingInt(ItemIndex.this::positionOf));
            sameName.add(-found - 1, slot);
        }

        void remove(Slot slot) {
            List<JsonKey> name = names.remove(slot);
            if (name != null) {
                byName.computeIfPresent(name, (_, sameName) -> {
                    sameName.remove(slot);
                    return sameName.isEmpty() ? null : sameName;
                });
            }
        }

        void renew(Slot slot) {
            remove(slot);
            add(slot);
        }
    }
}
