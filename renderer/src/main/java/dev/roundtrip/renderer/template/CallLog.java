package dev.roundtrip.renderer.template;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** The calls and lookups that one run of an instrumented chart reported. */
public final class CallLog {
    private static final String MARK = "kind: RoundtripCallLog";
    private static final String CONTENT = "\nlog: ";

    private final Map<String, RandomCall> calls = new TreeMap<>();
    private final Map<ObjectKey, Map<String, String>> lookups = new HashMap<>();
    private boolean consistent = true;

    /** Adds a document from Helm's output if it is a log, and returns whether it was. */
    public boolean read(String document) {
        if (!document.startsWith(MARK) || !document.contains(CONTENT)) {
            return false;
        }
        String content = document.substring(document.indexOf(CONTENT) + CONTENT.length());
        Json.parse(ByteStrings.text(ByteStrings.decode(content.strip()))).forEachEntry(this::add);
        return true;
    }

    private void add(String id, JsonNode entry) {
        if (entry.has("data")) {
            ObjectKey secret = new ObjectKey("", "Secret", Json.text(entry, "namespace"), Json.text(entry, "name"));
            lookups.put(secret, Json.strings(entry.path("data")));
            return;
        }
        String inputs = Json.text(entry, "inputs");
        RandomCall.Kind kind = RandomCall.Kind.valueOf(Json.text(entry, "kind"));
        RandomCall call = new RandomCall(
                id,
                kind,
                ByteStrings.decode(Json.text(entry, "value")),
                kind == RandomCall.Kind.SALTED
                        ? Arrays.stream(inputs.split(" ", -1))
                                .map(ByteStrings::decode)
                                .toList()
                        : List.of());
        RandomCall twin = calls.putIfAbsent(id, call);
        if (twin != null && !twin.equals(call)) {
            consistent = false;
            // Prefer the result from the file's own output to the one that it got when another file included it.
            if (entry.path("printed").asBoolean(false)) {
                calls.put(id, call);
            }
        }
    }

    public List<RandomCall> calls() {
        return List.copyOf(calls.values());
    }

    public List<RandomCall> calls(RandomCall.Kind kind) {
        return calls.values().stream().filter(call -> call.kind() == kind).toList();
    }

    /** The data of the Secrets that were looked up, in base64. Very large values are left out. */
    public Map<ObjectKey, Map<String, String>> lookups() {
        return Map.copyOf(lookups);
    }

    /** Whether each file got the same results when it was included as when it was printed. */
    public boolean isConsistent() {
        return consistent;
    }
}
