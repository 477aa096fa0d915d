package dev.roundtrip.controller.plan.write;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Handles nulls and empty strings, which a create reads as "not set" but a server-side apply does not. */
public final class BlankFields {
    private BlankFields() {}

    /** Missing, null or the empty string. */
    static boolean isUnset(JsonNode value) {
        return value.isMissingNode()
                || value.isNull()
                || (value.isString() && value.stringValue().isEmpty());
    }

    /**
     * Removes blank key fields from the list items of a built-in kind. An apply treats a port with a blank protocol as
     * different from the TCP port that it stores, so the next apply would add that port a second time.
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
     * Removes the nulls that the API server has rejected, and returns whether there were any. A create would have
     * dropped them. Other nulls stay, because the schema allows them and they may have a meaning.
     */
    public static boolean dropRefusedNulls(ObjectNode body, RejectedFields rejected) {
        return dropNulls("", body, rejected);
    }

    private static boolean dropNulls(String path, JsonNode node, RejectedFields rejected) {
        boolean dropped = false;
        if (node instanceof ObjectNode map) {
            for (String name : List.copyOf(map.propertyNames())) {
                JsonNode value = map.path(name);
                if (value.isContainer()) {
                    dropped |= dropNulls(RejectedFields.below(path, name), value, rejected);
                } else if (value.isNull() && rejected.names(RejectedFields.below(path, name))) {
                    map.remove(name);
                    dropped = true;
                }
            }
        } else {
            for (JsonNode item : node) {
                dropped |= dropNulls(path, item, rejected);
            }
        }
        return dropped;
    }
}
