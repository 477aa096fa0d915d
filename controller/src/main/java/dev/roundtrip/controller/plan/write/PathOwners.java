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

/** The managedFields entries that own something at or below one place of an object. */
final class PathOwners {
    static final PathOwners NONE = new PathOwners(List.of());

    /** @param key the name of {@code fields} in its parent */
    private record Entry(
            Party party, ObjectNode fields, @Nullable Entry parent, String key) {
        /** An entry can own a field of a list item without owning the item. */
        boolean ownsThePlace() {
            return fields.isEmpty() || fields.has(".");
        }

        /** A parent that is left empty goes too, because an empty set of fields would mean that it is owned whole. */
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
     * The claims on the items of a list that the server merges.
     *
     * @param keyFields the fields that name an item. Empty for a set, whose items are their own names
     */
    record Items(List<String> keyFields, Map<JsonKey, PathOwners> byName) {}

    private final List<Entry> entries;

    private PathOwners(List<Entry> claims) {
        this.entries = claims;
    }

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
        for (Entry claim : entries) {
            if (claim.fields.path(key) instanceof ObjectNode fields) {
                below.add(new Entry(claim.party, fields, claim, key));
            }
        }
        return new PathOwners(below);
    }

    /** Empty if no entry names an item, as in a list that the server treats as one value. */
    Optional<Items> items() {
        Set<String> keyFields = new TreeSet<>();
        Map<JsonKey, PathOwners> byName = new HashMap<>();
        for (Entry claim : entries) {
            for (Map.Entry<String, JsonNode> member : claim.fields.properties()) {
                String key = member.getKey();
                if ((key.startsWith("k:") || key.startsWith("v:")) && member.getValue() instanceof ObjectNode fields) {
                    JsonNode name = Json.parse(key.substring(2));
                    if (key.startsWith("k:")) {
                        keyFields.addAll(name.propertyNames());
                    }
                    byName.computeIfAbsent(new JsonKey(name), _ -> new PathOwners(new ArrayList<>()))
                            .entries
                            .add(new Entry(claim.party, fields, claim, key));
                }
            }
        }
        return byName.isEmpty() ? Optional.empty() : Optional.of(new Items(List.copyOf(keyFields), byName));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean include(Party party) {
        return entries.stream().anyMatch(claim -> claim.party == party);
    }

    /** Whether Roundtrip owns something here, and nobody else does. An apply removes only such places. */
    boolean areOnlySelf() {
        return !entries.isEmpty() && entries.stream().allMatch(claim -> claim.party == Party.SELF);
    }

    boolean ownPlace(Party party) {
        return entries.stream().anyMatch(claim -> claim.party == party && claim.ownsThePlace());
    }

    /** Whether the place is owned, and only ever whole. */
    boolean areWhole() {
        return !entries.isEmpty() && entries.stream().allMatch(claim -> claim.fields.isEmpty());
    }

    void release() {
        entries.forEach(Entry::release);
    }
}
