package dev.roundtrip.controller.plan.write;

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
final class Claims {
    static final Claims NONE = new Claims(List.of());

    /** @param key the name of {@code fields} in its parent */
    private record Claim(
            Merge.Party party, ObjectNode fields, @Nullable Claim parent, String key) {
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
    record Items(List<String> keyFields, Map<JsonKey, Claims> byName) {}

    private final List<Claim> claims;

    private Claims(List<Claim> claims) {
        this.claims = claims;
    }

    /** {@link #release} edits {@code managedFields} in place. */
    static Claims of(JsonNode managedFields, Function<String, Merge.Party> parties) {
        List<Claim> roots = new ArrayList<>();
        for (JsonNode entry : managedFields) {
            if (!Json.text(entry, "subresource").equals("status") && entry.path("fieldsV1") instanceof ObjectNode set) {
                roots.add(new Claim(parties.apply(Json.text(entry, "manager")), set, null, ""));
            }
        }
        return new Claims(roots);
    }

    Claims field(String name) {
        String key = "f:" + name;
        List<Claim> below = new ArrayList<>(claims.size());
        for (Claim claim : claims) {
            if (claim.fields.path(key) instanceof ObjectNode fields) {
                below.add(new Claim(claim.party, fields, claim, key));
            }
        }
        return new Claims(below);
    }

    /** Empty if no entry names an item, as in a list that the server treats as one value. */
    Optional<Items> items() {
        Set<String> keyFields = new TreeSet<>();
        Map<JsonKey, Claims> byName = new HashMap<>();
        for (Claim claim : claims) {
            for (Map.Entry<String, JsonNode> member : claim.fields.properties()) {
                String key = member.getKey();
                if ((key.startsWith("k:") || key.startsWith("v:")) && member.getValue() instanceof ObjectNode fields) {
                    JsonNode name = Json.parse(key.substring(2));
                    if (key.startsWith("k:")) {
                        keyFields.addAll(name.propertyNames());
                    }
                    byName.computeIfAbsent(new JsonKey(name), _ -> new Claims(new ArrayList<>()))
                            .claims
                            .add(new Claim(claim.party, fields, claim, key));
                }
            }
        }
        return byName.isEmpty() ? Optional.empty() : Optional.of(new Items(List.copyOf(keyFields), byName));
    }

    boolean isEmpty() {
        return claims.isEmpty();
    }

    boolean include(Merge.Party party) {
        return claims.stream().anyMatch(claim -> claim.party == party);
    }

    /** Whether Roundtrip owns something here, and nobody else does. An apply removes only such places. */
    boolean areOnlyOwn() {
        return !claims.isEmpty() && claims.stream().allMatch(claim -> claim.party == Merge.Party.SELF);
    }

    boolean ownPlace(Merge.Party party) {
        return claims.stream().anyMatch(claim -> claim.party == party && claim.ownsThePlace());
    }

    /** Whether the place is owned, and only ever whole. */
    boolean areWhole() {
        return !claims.isEmpty() && claims.stream().allMatch(claim -> claim.fields.isEmpty());
    }

    void release() {
        claims.forEach(Claim::release);
    }
}
