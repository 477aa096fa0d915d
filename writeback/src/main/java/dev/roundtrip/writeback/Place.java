package dev.roundtrip.writeback;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What the way to a value says about it.
 *
 * @param name what it is called: its field, or for the {@code value} of an env item and its like, the item's name
 */
record Place(String name, Zone zone) {
    static final Place ROOT = new Place("", Zone.STRUCTURE);

    private static final Set<String> NAMES = Set.of(
            "apiVersion",
            "kind",
            "name",
            "namespace",
            "labels",
            "matchLabels",
            "selector",
            "serviceAccountName",
            "serviceName",
            "secretName",
            "claimName");

    enum Zone {
        STRUCTURE,
        /** Names, labels and selectors, which hold the record together. */
        NAME,
        /** Free-form maps, where a key called {@code name} is like any other. */
        DATA
    }

    /** Where {@code path} leads. Items that it names by position are looked up in {@code objects}. */
    static Place of(FieldPath path, JsonNode... objects) {
        Place place = ROOT;
        for (int i = 0; i < path.length(); i++) {
            JsonNode parent = lookUp(path.prefix(i), objects);
            Step step = path.steps().get(i);
            if (parent.isMissingNode() && place.needsNeighbours(path.prefix(i), step)) {
                // What it is called cannot be told, so assume the worst.
                place = new Place("password", place.zone());
            } else if (step instanceof Step.Field field) {
                place = place.field(field.name(), parent);
            } else if (step instanceof Step.Index index) {
                place = place.item(index.position(), parent);
            }
        }
        return place;
    }

    private boolean needsNeighbours(FieldPath parent, Step step) {
        if (step instanceof Step.Index) {
            return name.equals("args") || name.equals("command");
        }
        return step.equals(new Step.Field("value"))
                && parent.length() > 0
                && parent.steps().getLast() instanceof Step.Index;
    }

    private static JsonNode lookUp(FieldPath path, JsonNode[] objects) {
        for (JsonNode object : objects) {
            if (!path.get(object).isMissingNode()) {
                return path.get(object);
            }
        }
        return path.length() > 0 && path.steps().getLast() instanceof Step.Item item
                ? Json.object().setAll(item.fields())
                : Json.ABSENT;
    }

    Place field(String field, JsonNode parent) {
        return new Place(nameOf(field, parent), zone == Zone.STRUCTURE ? zoneOf(field) : zone);
    }

    /** An item goes by its list's name, or by the flag before it in a list of arguments. */
    Place item(int position, JsonNode list) {
        String before = Json.text(list.path(position - 1));
        boolean flagged = before.startsWith("-")
                && !before.contains("=")
                && !Json.text(list.path(position)).startsWith("--");
        return flagged ? new Place(before, zone) : this;
    }

    private String nameOf(String field, JsonNode parent) {
        if (field.equals("value")) {
            String label = parent.has("name") ? Json.text(parent, "name") : Json.text(parent, "key");
            return label.isEmpty() ? name : label;
        }
        boolean mapOfSecrets = name.equals("passwords") || name.equals("tokens");
        return mapOfSecrets && !NAMES.contains(field) ? name : field;
    }

    private Zone zoneOf(String field) {
        if (field.equals("annotations") || field.equals("data") || field.equals("binaryData")) {
            return Zone.DATA;
        }
        return NAMES.contains(field) || field.endsWith("Selector") ? Zone.NAME : Zone.STRUCTURE;
    }
}
