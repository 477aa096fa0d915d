package dev.roundtrip.writeback.format;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.OneLine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Builds the message of a status commit by comparing the status files, which are already redacted. */
public final class StatusChanges {
    /** An object's status file, with the object's name for the commit message. */
    public record Status(String object, String health, Blob file) {}

    /** In compressed bytes. A larger file is not worth parsing for a commit message. */
    private static final int LARGEST_COMPARED = 16 << 10;

    private final List<ChangeLine> health = new ArrayList<>();
    private final List<ChangeLine> fields = new ArrayList<>();
    private final List<ChangeLine> firstSeen = new ArrayList<>();
    private int unlisted;

    /** Both earlier values are null if the object's status has not been recorded since the controller started. */
    public void add(Status status, @Nullable String healthBefore, @Nullable Blob before) {
        String now = OneLine.of(status.health(), ChangeLine.LONGEST_IN_SUBJECT);
        if (healthBefore == null || before == null) {
            firstSeen.add(new ChangeLine(status.object(), ChangeLine.HEALTH, "", now));
        } else if (!healthBefore.equals(status.health())) {
            health.add(new ChangeLine(
                    status.object(), ChangeLine.HEALTH, OneLine.of(healthBefore, ChangeLine.LONGEST_IN_SUBJECT), now));
        } else if (fields.size() >= CommitMessage.MOST_LISTED) {
            unlisted++;
        } else {
            compare(status, before);
        }
    }

    /** Changes of health come first, so that one of them is the subject. */
    public CommitMessage message(String source) {
        return new CommitMessage(
                Cause.STATUS,
                source,
                "",
                Stream.of(health, fields, firstSeen).flatMap(List::stream).toList(),
                unlisted,
                List.of());
    }

    private void compare(Status status, Blob before) {
        try {
            if (Math.max(before.compressedSize(), status.file().compressedSize()) <= LARGEST_COMPARED) {
                compare(status.object(), FieldPath.of("status"), statusIn(before), statusIn(status.file()));
                return;
            }
        } catch (YamlException _) {
            // The file exceeds a limit of the YAML reader, so the message only says that the object changed.
        }
        fields.add(new ChangeLine(status.object(), "", "{}", "{}"));
    }

    private void compare(String object, FieldPath path, JsonNode before, JsonNode after) {
        if (Json.same(before, after)) {
            return;
        }
        Map<String, JsonNode> was = byType(before);
        Map<String, JsonNode> is = byType(after);
        if (before.isObject() && after.isObject()) {
            for (String name : union(Set.copyOf(before.propertyNames()), Set.copyOf(after.propertyNames()))) {
                compare(object, path.field(name), before.path(name), after.path(name));
            }
        } else if (!was.isEmpty() && !is.isEmpty() && !was.equals(is)) {
            for (String type : union(was.keySet(), is.keySet())) {
                FieldPath item = path.child(new Step.Item(Map.of("type", Json.string(type))));
                compare(object, item, was.getOrDefault(type, Json.ABSENT), is.getOrDefault(type, Json.ABSENT));
            }
        } else if (fields.size() < CommitMessage.MOST_LISTED) {
            fields.add(new ChangeLine(
                    object, OneLine.of(path.toString(), 300), ChangeLine.print(before), ChangeLine.print(after)));
        } else {
            unlisted++;
        }
    }

    /** Indexes a list of conditions by type. Empty for any other value. */
    private static Map<String, JsonNode> byType(JsonNode list) {
        Map<String, JsonNode> items = new LinkedHashMap<>();
        boolean keyed = list.isArray()
                && list.valueStream()
                        .allMatch(item ->
                                item.path("type").isString() && items.put(Json.text(item, "type"), item) == null);
        return keyed ? items : Map.of();
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        Set<String> all = new TreeSet<>(one);
        all.addAll(other);
        return all;
    }

    private static JsonNode statusIn(Blob file) {
        JsonNode status = YamlReader.read("status", file.content()).path("status");
        return status.isMissingNode() ? Json.object() : status;
    }
}
