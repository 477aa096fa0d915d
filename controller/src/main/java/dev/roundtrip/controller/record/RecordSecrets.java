package dev.roundtrip.controller.record;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.git.Digests;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stores numbered blobs in Secrets. A blob too large for one goes on in parts, which are named after its digest and
 * written first, so that a crash leaves either the old blob or the new.
 */
final class RecordSecrets {
    static final String LABEL = "roundtrip.dev/record";

    /** The number of the blob that holds a chart's output. */
    static final int RELEASE = -1;

    private static final String FORMAT = "roundtrip.dev/format";
    private static final String CHUNK = "roundtrip.dev/chunk";
    private static final String PARTS = "roundtrip.dev/parts";
    private static final int PART_BYTES = 900_000;

    private final ApiServer api;
    private final GitSync sync;
    private final String prefix;
    private final Map<Integer, List<String>> parts = new ConcurrentHashMap<>();

    RecordSecrets(ApiServer api, GitSync sync) {
        this.api = api;
        this.sync = sync;
        String name = sync.name().replace('.', '-');
        this.prefix = "roundtrip-" + name.substring(0, Math.min(40, name.length())) + "-"
                + digest(sync.uid().getBytes(StandardCharsets.UTF_8)) + "-";
    }

    String nameOf(int chunk) {
        return prefix + (chunk == RELEASE ? "chart" : String.valueOf(chunk));
    }

    SortedMap<Integer, byte[]> readAll() {
        Map<String, ObjectNode> secrets = new HashMap<>();
        api.list(
                Resource.SECRETS,
                sync.namespace(),
                selector(),
                each -> secrets.put(ObjectKey.of(each).name(), each));
        SortedMap<Integer, byte[]> blobs = new TreeMap<>();
        secrets.forEach((name, secret) -> {
            Map<String, String> notes = Json.strings(secret.path("metadata").path("annotations"));
            String format = notes.getOrDefault(FORMAT, "unknown");
            if (!format.equals(String.valueOf(RecordCodec.FORMAT))) {
                throw unreadable(name, "has format " + format + ", which this version cannot read: upgrade Roundtrip");
            }
            if (notes.getOrDefault(CHUNK, "").matches("-1|[0-9]{1,5}")) {
                int chunk = Integer.parseInt(notes.getOrDefault(CHUNK, ""));
                List<String> rest = Stream.of(notes.getOrDefault(PARTS, "").split(",", -1))
                        .filter(part -> !part.isEmpty())
                        .toList();
                blobs.put(chunk, join(Stream.concat(Stream.of(name), rest.stream()), secrets));
            }
        });
        // With the parts that a crash left unused, which the chunk's next write then removes.
        parts.clear();
        blobs.keySet()
                .forEach(chunk -> parts.put(
                        chunk,
                        secrets.keySet().stream()
                                .filter(name -> name.startsWith(nameOf(chunk) + "-"))
                                .toList()));
        return blobs;
    }

    private byte[] join(Stream<String> names, Map<String, ObjectNode> secrets) {
        ByteArrayOutputStream blob = new ByteArrayOutputStream();
        names.forEach(name -> {
            ObjectNode secret = secrets.get(name);
            if (secret == null) {
                throw damaged(name);
            }
            blob.writeBytes(Base64.getDecoder().decode(Json.text(secret, "data", "record")));
        });
        return blob.toByteArray();
    }

    void write(int chunk, byte[] blob) {
        List<String> rest = new ArrayList<>();
        for (int from = PART_BYTES; from < blob.length; from += PART_BYTES) {
            rest.add(nameOf(chunk) + "-" + digest(blob) + "-" + from / PART_BYTES);
            put(rest.getLast(), Json.object(), blob, from);
        }
        ObjectNode notes = Json.object().put(CHUNK, String.valueOf(chunk));
        put(nameOf(chunk), rest.isEmpty() ? notes : notes.put(PARTS, String.join(",", rest)), blob, 0);
        List<String> old = parts.getOrDefault(chunk, List.of());
        parts.put(chunk, rest);
        old.stream().filter(name -> !rest.contains(name)).forEach(this::delete);
    }

    void deleteAll() {
        api.list(
                Resource.SECRETS,
                sync.namespace(),
                selector(),
                each -> delete(ObjectKey.of(each).name()));
    }

    UnreadableRecordException damaged(String secret) {
        return unreadable(
                secret,
                "is damaged or missing: restore it, or delete the Secrets labelled " + LABEL + "=" + sync.uid()
                        + " to adopt the objects afresh");
    }

    private UnreadableRecordException unreadable(String secret, String why) {
        return new UnreadableRecordException("The record in Secret " + sync.namespace() + "/" + secret + " " + why);
    }

    private void put(String name, ObjectNode notes, byte[] blob, int from) {
        ObjectNode secret =
                Json.object().put("apiVersion", "v1").put("kind", "Secret").put("type", LABEL);
        ObjectNode metadata = secret.putObject("metadata").put("name", name);
        metadata.putObject("labels").put(LABEL, sync.uid());
        metadata.set("annotations", notes.put(FORMAT, String.valueOf(RecordCodec.FORMAT)));
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", GitSync.API_VERSION)
                .put("kind", GitSync.KIND)
                .put("name", sync.name())
                .put("uid", sync.uid());
        byte[] part = Arrays.copyOfRange(blob, from, Math.min(blob.length, from + PART_BYTES));
        secret.putObject("data").put("record", Base64.getEncoder().encodeToString(part));
        api.apply(Resource.SECRETS.path(sync.namespace(), name), secret, true, false);
    }

    private void delete(String name) {
        try {
            api.delete(Resource.SECRETS.path(sync.namespace(), name), "");
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    private String selector() {
        return "labelSelector=" + ApiServer.encode(LABEL + "=" + sync.uid());
    }

    private static String digest(byte[] bytes) {
        return Digests.of(bytes).substring(0, 10);
    }
}
