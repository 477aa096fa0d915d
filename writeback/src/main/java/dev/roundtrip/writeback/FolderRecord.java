package dev.roundtrip.writeback;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A folder as one commit holds it. Objects are looked up by key and never listed, so a file that somebody added is not
 * even parsed. Any thread may ask, and each question throws {@link BadRecordException} for a malformed file.
 */
public final class FolderRecord {
    private final String folder;
    private final Map<String, byte[]> files = new HashMap<>();
    private long room;
    private boolean exists;

    private FolderRecord(String folder, long room) {
        this.room = room;
        this.folder = folder;
    }

    /** @param tree null if the branch does not exist */
    public static FolderRecord of(@Nullable Tree tree, String folder) throws IOException {
        return of(tree, folder, Runtime.getRuntime().maxMemory() / 4);
    }

    /** @param room in bytes. Whoever may push can fill the folder, and running out of heap would stop every GitSync */
    static FolderRecord of(@Nullable Tree tree, String folder, long room) throws IOException {
        FolderRecord record = new FolderRecord(folder, room);
        if (tree == null) {
            return record;
        }
        Optional<Tree.Entry> root = tree.find(folder);
        int format = Guards.formatOf(tree);
        if (format > Guards.FORMAT) {
            throw new BadRecordException(
                    Guards.MARKER, "gives format " + format + ", which takes a newer version of Roundtrip");
        }
        if (root.isPresent() && format != Guards.FORMAT) {
            throw new BadRecordException(Guards.MARKER, "is missing or does not say format: " + Guards.FORMAT);
        }
        if (root.isPresent()) {
            record.exists = true;
            record.copy(tree, root.get());
        }
        return record;
    }

    public boolean exists() {
        return exists;
    }

    /** The UID of {@code kube-system} on the cluster that wrote the folder, or the empty string if there is none. */
    public String clusterUid() {
        String uid = Json.text(document(FileNames.SYNC), SummaryPages.CLUSTER_UID);
        if (exists && uid.isEmpty()) {
            throw bad(FileNames.SYNC, "is missing or has no " + SummaryPages.CLUSTER_UID);
        }
        return uid;
    }

    /** Where an object's live file would be. */
    public String fileOf(ObjectKey key) {
        return folder + "/" + manifestPath(FileNames.LIVE, key);
    }

    /** Empty if the cluster did not hold the object. */
    public Optional<RecordedObject> object(ObjectKey key) {
        Manifest live = manifest(FileNames.LIVE, key);
        if (live == null) {
            if (files.containsKey(FileNames.changes(key)) || files.containsKey(FileNames.status(key))) {
                throw bad(manifestPath(FileNames.LIVE, key), "is missing, though the object has other files");
            }
            return Optional.empty();
        }
        return Optional.of(
                new RecordedObject(fileOf(key), manifest(FileNames.DESIRED, key), live, status(key), changes(key)));
    }

    /** A link is copied like a file, and then fails to parse. */
    private void copy(Tree tree, Tree.Entry entry) throws IOException {
        if (entry.type() == Tree.Type.FOLDER) {
            for (Tree.Entry child : tree.list(entry)) {
                copy(tree, child);
            }
        } else if (entry.path().length() > folder.length()) {
            byte[] content = entry.type() == Tree.Type.FILE ? tree.read(entry) : new byte[0];
            room -= content.length + 2L * entry.path().length();
            if (room < 0) {
                throw new BadRecordException(
                        folder,
                        "is larger than a quarter of the controller's heap: raise its memory limit, or remove files");
            }
            files.put(entry.path().substring(folder.length() + 1), content);
        }
    }

    private String manifestPath(String part, ObjectKey key) {
        String stem = part + FileNames.stem(key);
        return stem + (files.containsKey(stem + FileNames.REDACTED) ? FileNames.REDACTED : FileNames.PLAIN);
    }

    private @Nullable Manifest manifest(String part, ObjectKey key) {
        String path = manifestPath(part, key);
        if (!files.containsKey(path)) {
            return null;
        }
        if (document(path) instanceof ObjectNode object && ObjectKey.of(object).equals(key)) {
            return Manifest.of(object);
        }
        throw bad(path, "is not a manifest of " + key);
    }

    private JsonNode status(ObjectKey key) {
        String path = FileNames.status(key);
        JsonNode file = document(path);
        if (files.containsKey(path) && !file.has("health")) {
            throw bad(path, "is not a map of health and status");
        }
        return file.path("status");
    }

    private List<FieldRecord> changes(ObjectKey key) {
        String path = FileNames.changes(key);
        JsonNode list = document(path);
        if (files.containsKey(path) && !list.isArray()) {
            throw bad(path, "is not a list");
        }
        return list.valueStream().map(entry -> field(path, entry)).toList();
    }

    private FieldRecord field(String file, JsonNode entry) {
        String path = Json.text(entry, "path");
        String by = Json.text(entry, "by");
        String outcome = Json.text(entry, "outcome");
        if (path.isEmpty() || by.isEmpty() || outcome.isEmpty() || !entry.has("live")) {
            throw bad(file, "has an entry that lacks path, by, live or outcome");
        }
        try {
            return new FieldRecord(
                    FieldPath.parse(path),
                    OneLine.of(by, 128),
                    value(entry, "declared"),
                    value(entry, "live"),
                    outcome);
        } catch (IllegalArgumentException _) {
            throw bad(file, "has a path that is not a field path");
        }
    }

    private static JsonNode value(JsonNode entry, String name) {
        return entry.hasNonNull(name) ? entry.path(name) : Json.ABSENT;
    }

    private JsonNode document(String path) {
        byte[] bytes = files.get(path);
        try {
            return bytes == null ? Json.ABSENT : YamlReader.read(path, bytes);
        } catch (YamlException _) {
            throw bad(path, "is not valid YAML");
        }
    }

    private BadRecordException bad(String path, String problem) {
        return new BadRecordException(folder + "/" + path, problem);
    }
}
