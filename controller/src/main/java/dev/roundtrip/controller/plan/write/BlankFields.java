package dev.roundtrip.controller.plan.write;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Nulls and empty strings that the server reads as "not set" in a create, but trips over in a server-side apply. */
public final class BlankFields {
    private BlankFields() {}

    /** Missing, null or the empty string. */
    static boolean isUnset(JsonNode value) {
        return value.isMissingNode()
                || value.isNull()
                || (value.isString() && value.stringValue().isEmpty());
    }

    /**
     * Removes blank key fields from the list items of a built-in kind. An apply takes a port with a blank protocol for
     * another item than the TCP port that it then stores, so the next apply would add that port a second time.
     */
    public static void dropFromKeys(JsonNode node) {
        for (JsonNode child : node) {
            if (node.isArray() && child instanceof ObjectNode item) {
                if ((item.has("port") || item.has("containerPort")) && isUnset(item.path("protocol"))) {
                    item.remove("protocol");
                }
                if (item.path("name").isNull()) {
                    item.remove("name");
                }
            }
            dropFromKeys(child);
        }
    }

    /**
     * Removes the nulls that the server has refused, which it would itself have dropped from a create. Any other null
     * stays, since the schema allows it and it may mean something.
     *
     * @return whether there was any
     */
    public static boolean dropRefusedNulls(ObjectNode body, RejectedFields objections) {
        return dropNulls("", body, objections);
    }

    private static boolean dropNulls(String path, JsonNode node, RejectedFields objections) {
        boolean dropped = false;
        if (node instanceof ObjectNode map) {
            for (String name : List.copyOf(map.propertyNames())) {
                JsonNode value = map.path(name);
                if (value.isContainer()) {
                    dropped |= dropNulls(RejectedFields.below(path, name), value, objections);
                } else if (value.isNull() && objections.names(RejectedFields.below(path, name))) {
                    map.remove(name);
                    dropped = true;
                }
            }
        } else {
            for (JsonNode item : node) {
                dropped |= dropNulls(path, item, objections);
            }
        }
        return dropped;
    }
}
