package dev.roundtrip.controller.plan.write;

import dev.roundtrip.controller.plan.write.ThreeWayMerge.Party;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.JsonKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The managedFields entries that own something at or below one path of an object. */
record PathOwners(List<Entry> entries) {
    static final PathOwners NONE = new PathOwners(List.of());

    /** @param key the name of {@code fields} in its parent */
    record Entry(Party party, ObjectNode fields, @Nullable Entry parent, String key) {
        /** An entry can own a field of a list item without owning the item. */
        boolean ownsThePlace() {
            return fields.isEmpty() || fields.has(".");
        }

        /** Also removes a parent that is left empty, because an empty set would mean that it is owned whole. */
        void release() {
            if (parent != null) {
                parent.fields.remove(key);
                if (parent.fields.isEmpty()) {
                    parent.release();
                }
            }
        }
    }

    /**
     * The owners of the items of a list that the API server merges.
     *
     * @param keyFields the fields that identify an item. Empty for a set, whose items are their own keys
     */
    record Items(List<String> keyFields, Map<JsonKey, PathOwners> byName) {}

    /** {@link #release} edits {@code managedFields} in place. */
    static PathOwners of(JsonNode managedFields, Function<String, Party> parties) {
        List<Entry> roots = new ArrayList<>();
        for (JsonNode entry : managedFields) {
            if (!Json.text(entry, "subresource").equals("status") && entry.path("fieldsV1") instanceof ObjectNode set) {
                roots.add(new Entry(parties.apply(Json.text(entry, "manager")), set, null, ""));
            }
        }
        return new PathOwners(roots);
    }

    PathOwners field(String name) {
        String key = "f:" + name;
        List<Entry> below = new ArrayList<>(entries.size());
        for (Entry entry : entries) {
            if (entry.fields.path(key) instanceof ObjectNode fields) {
                below.add(new Entry(entry.party, fields, entry, key));
            }
        }
        return new PathOwners(below);
    }

    /** Empty if no entry names an item, as in an atomic list. */
    Optional<Items> items() {
        Set<String> keyFields = new TreeSet<>();
        Map<JsonKey, PathOwners> byName = new HashMap<>();
        for (Entry entry : entries) {
            for (Map.Entry<String, JsonNode> member : entry.fields.properties()) {
                String key = member.getKey();
                if ((key.startsWith("k:") || key.startsWith("v:")) && member.getValue() instanceof ObjectNode fields) {
                    JsonNode name = Json.parse(key.substring(2));
                    if (key.startsWith("k:")) {
                        keyFields.addAll(name.propertyNames());
                    }
                    byName.computeIfAbsent(new JsonKey(name), _ -> new PathOwners(new ArrayList<>()))
                            .entries
                            .add(new Entry(entry.party, fields, entry, key));
                }
            }
        }
        return byName.isEmpty() ? Optional.empty() : Optional.of(new Items(List.copyOf(keyFields), byName));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean include(Party party) {
        return entries.stream().anyMatch(entry -> entry.party == party);
    }

    /** Whether Roundtrip owns something here, and nobody else does. An apply removes only such fields. */
    boolean areOnlySelf() {
        return !entries.isEmpty() && entries.stream().allMatch(entry -> entry.party == Party.SELF);
    }

    boolean ownPlace(Party party) {
        return entries.stream().anyMatch(entry -> entry.party == party && entry.ownsThePlace());
    }

    /** Whether the path has owners, and all of them own it as one value. */
    boolean areWhole() {
        return !entries.isEmpty() && entries.stream().allMatch(entry -> entry.fields.isEmpty());
    }

    void release() {
        entries.forEach(Entry::release);
    }
}
