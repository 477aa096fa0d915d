package dev.roundtrip.renderer.files;

import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.limits.ObjectCounter;
import dev.roundtrip.renderer.limits.ObjectSize;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import dev.roundtrip.renderer.model.SecretValues;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads the objects in one YAML or JSON file. A file is skipped only if nothing in it resembles a manifest, because
 * skipping a mistyped manifest would prune its object.
 */
public final class ManifestFile {
    /** Matches in any letter case, and despite invisible characters from copy and paste. */
    private static final Pattern TYPE_KEY = Pattern.compile("(?i)[\\p{Z}\\p{Cf}]*(apiVersion|kind)[\\p{Z}\\p{Cf}]*");

    private static final String OR_IGNORE = ", or list the file in .sourceignore";

    private final String file;
    private final List<RenderedObject> objects = new ArrayList<>();

    private final ObjectCounter counter = new ObjectCounter();
    private int documents;
    private boolean resembles;

    /** The first error. It is thrown only if the whole file parses and some document resembles a manifest. */
    private @Nullable RenderException firstError;

    private ManifestFile(String file) {
        this.file = file;
    }

    public static RenderResult read(String file, byte[] bytes) throws RenderException {
        ManifestFile manifests = new ManifestFile(file);
        each(file, bytes, manifests::take);
        return manifests.rendering();
    }

    /** Reads the {@code wanted} objects in a template's output. Errors have no line, which would not be the template's. */
    public static List<RenderedObject> templated(String template, byte[] output, Predicate<JsonNode> wanted)
            throws RenderException {
        ManifestFile file = new ManifestFile(template);
        try {
            stream(template, output, document -> {
                if (wanted.test(document.value()) && !document.value().equals(Json.object())) {
                    file.addDocument(document.value(), template);
                }
            });
        } catch (YamlException e) {
            throw new RenderException(template + ": in its output, " + e.problem());
        } catch (RenderException e) {
            throw e.isRetryable()
                    ? e
                    : new RenderException(String.valueOf(e.getMessage()).replace(OR_IGNORE, ""));
        }
        return file.objects;
    }

    /** Validates a document that a program or a substitution produced. */
    public static Manifest single(JsonNode document, String origin) throws RenderException {
        return named(typed(document, origin), origin);
    }

    public static List<YamlReader.Document> documents(String file, byte[] bytes) throws RenderException {
        try {
            return MemoryBudget.parsing(file, bytes, () -> YamlReader.documents(file, bytes));
        } catch (YamlException e) {
            throw new RenderException(String.valueOf(e.getMessage()));
        }
    }

    public static List<JsonNode> values(String file, byte[] bytes) throws RenderException {
        return documents(file, bytes).stream().map(YamlReader.Document::value).toList();
    }

    /** Parses the documents one by one, so that only one tree is in memory at a time. */
    public static void each(String file, byte[] bytes, YamlReader.Receiver<RenderException> receiver)
            throws RenderException {
        try {
            stream(file, bytes, receiver);
        } catch (YamlException e) {
            throw new RenderException(String.valueOf(e.getMessage()));
        }
    }

    private static void stream(String file, byte[] bytes, YamlReader.Receiver<RenderException> receiver)
            throws RenderException {
        MemoryBudget.borrow(file, YamlReader.memoryFor(bytes, true), () -> {
            YamlReader.each(file, bytes, receiver);
            return file;
        });
    }

    private void take(YamlReader.Document document) throws RenderException {
        documents++;
        resembles |= resemblesManifest(document.value());
        if (firstError == null) {
            try {
                addDocument(document.value(), file + ":" + document.line());
            } catch (RenderException e) {
                firstError = e;
            }
        }
    }

    private RenderResult rendering() throws RenderException {
        if (documents == 0) {
            return new RenderResult(List.of(), List.of(emptyNotice(file)));
        }
        if (!resembles) {
            return new RenderResult(List.of(), List.of(file + ": skipped, because it has neither apiVersion nor kind"));
        }
        if (firstError != null) {
            throw firstError;
        }
        return new RenderResult(objects, List.of());
    }

    public static String emptyNotice(String file) {
        return file + ": skipped, because it is empty or holds only comments";
    }

    private void addDocument(JsonNode document, String origin) throws RenderException {
        ObjectNode object = typed(document, origin);
        if (isList(object)) {
            addItems(object, origin);
        } else {
            add(object, origin);
        }
    }

    private static boolean resemblesManifest(JsonNode value) {
        JsonNode items = value.isArray() ? value : value.path("items");
        return items.valueStream().anyMatch(item -> item.has("apiVersion") && item.has("kind") && item.has("metadata"))
                || value.propertyNames().stream()
                        .anyMatch(key -> TYPE_KEY.matcher(key).matches())
                || Json.text(value).contains("apiVersion");
    }

    private static boolean isList(ObjectNode object) {
        String kind = Json.text(object, "kind");
        return kind.equals("List") || (kind.endsWith("List") && object.has("items"));
    }

    private void addItems(ObjectNode list, String origin) throws RenderException {
        JsonNode items = list.path("items");
        if (!items.isArray() && !items.isNull()) {
            throw new RenderException(origin + ": a List needs a list under items. For none, write items: []");
        }
        String kind = Json.text(list, "kind");
        for (int i = 0; i < items.size(); i++) {
            String itemOrigin = origin + ", item " + (i + 1);
            if (items.get(i) instanceof ObjectNode item && !item.hasNonNull("kind") && !item.hasNonNull("apiVersion")) {
                item.put("kind", kind.substring(0, kind.length() - "List".length()));
                item.set("apiVersion", list.path("apiVersion"));
            }
            ObjectNode item = typed(items.get(i), itemOrigin);
            if (isList(item)) {
                throw new RenderException(itemOrigin + ": a List cannot hold a List. Move its items up");
            }
            add(item, itemOrigin);
        }
    }

    private static ObjectNode typed(JsonNode value, String origin) throws RenderException {
        if (!(value instanceof ObjectNode object)) {
            throw new RenderException(origin + ": a manifest is a map with apiVersion and kind, and this is not a map."
                    + " Put a space after each colon and --- between manifests" + OR_IGNORE);
        }
        for (String field : List.of("apiVersion", "kind")) {
            if (Json.text(object, field).isBlank()) {
                throw new RenderException(
                        "%s: the manifest has no %s. Add it, spelled exactly so%s".formatted(origin, field, OR_IGNORE));
            }
            if (!Json.text(object, field).chars().allMatch(c -> c > ' ' && c < 0x7F)) {
                throw new RenderException("%s: %s holds a space or a character that is not ASCII. Type it again"
                        .formatted(origin, field));
            }
        }
        return object;
    }

    private void add(ObjectNode object, String origin) throws RenderException {
        objects.add(counter.add(new RenderedObject(named(object, origin), origin)));
    }

    /** Validates the object's name and size. A namespace that is not a string would otherwise be read as none. */
    private static Manifest named(ObjectNode object, String origin) throws RenderException {
        String subject = origin + ": the " + Json.text(object, "kind");
        JsonNode metadata = object.path("metadata");
        for (String field : List.of("name", "namespace")) {
            if (metadata.hasNonNull(field) && !metadata.path(field).isString()) {
                throw new RenderException("%s's metadata.%s is not text. Put it in quotes".formatted(subject, field));
            }
        }
        boolean generated = !Json.text(metadata, "generateName").isEmpty()
                && !Manifest.hookEventsOf(object).isEmpty();
        if (Json.text(metadata, "name").isEmpty() && !generated && !Manifest.isLocalConfig(object)) {
            throw new RenderException(subject
                    + (metadata.has("generateName")
                            ? " has generateName, which only a hook may use. Give it a metadata.name"
                            : " has no metadata.name. Give it one" + OR_IGNORE));
        }
        if (object.has("items")) {
            throw new RenderException(
                    subject + " has items, so kubectl would read it as a list. Use kind: List, or remove them");
        }
        if (SecretValues.hasSopsMetadata(object)
                || SecretValues.ofSecret(object).anyMatch(value -> value.startsWith(SecretValues.SOPS_CIPHERTEXT))) {
            throw new RenderException(subject + " still holds values that SOPS encrypted. Keep them in a file"
                    + " as sops wrote it, and for a chart in a values file");
        }
        return ObjectSize.checked(object, subject);
    }
}
