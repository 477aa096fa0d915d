package dev.roundtrip.e2e.cloud;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** A pretend cloud, which outlives clusters. Like a real one it picks each identifier, and never gives one twice. */
public final class Cloud {
    private final Map<String, JsonNode> resources = new TreeMap<>();
    private int made;
    private boolean slow;

    public synchronized Set<String> ids() {
        return Set.copyOf(resources.keySet());
    }

    /** How many resources there have ever been. */
    public synchronized int made() {
        return made;
    }

    public synchronized JsonNode settings(String id) {
        return resources.get(id);
    }

    /** While this is on, no deletion ends. */
    public synchronized void holdDeletions(boolean held) {
        slow = held;
    }

    synchronized String create(String prefix, JsonNode settings) {
        String id = "%s-%08x".formatted(prefix, ++made * 0x9e3779b1);
        resources.put(id, settings);
        return id;
    }

    /** Returns whether there is such a resource. */
    synchronized boolean update(String id, JsonNode settings) {
        return resources.replace(id, settings) != null;
    }

    /** Returns whether it has gone. */
    synchronized boolean delete(String id) {
        if (!slow) {
            resources.remove(id);
        }
        return !resources.containsKey(id);
    }
}
