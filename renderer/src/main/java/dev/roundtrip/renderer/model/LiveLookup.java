package dev.roundtrip.renderer.model;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import tools.jackson.databind.JsonNode;

/** Finds a chart's objects in the cluster, by the keys that the chart gave them. */
public interface LiveLookup {
    LiveLookup NOTHING = _ -> Json.ABSENT;

    /** Returns {@link Json#ABSENT} if the object does not exist. */
    JsonNode find(ObjectKey rendered);

    /** Whether a user has asked that this key of a Secret be generated anew. */
    default boolean isReclaimed(ObjectKey secret, String key) {
        return false;
    }
}
