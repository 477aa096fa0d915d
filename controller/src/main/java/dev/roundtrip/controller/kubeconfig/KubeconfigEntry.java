package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One cluster, user or context. As in kubectl, a field of the wrong type is an error, and null counts as absent.
 *
 * @param title how messages name it
 * @param folder what its relative paths are resolved against
 */
record KubeconfigEntry(String title, Path folder, JsonNode fields) {
    boolean has(String field) {
        return fields.hasNonNull(field);
    }

    KubeconfigEntry part(String field) {
        return nested(field, fields.path(field));
    }

    List<KubeconfigEntry> parts(String field) {
        return items(field).stream().map(item -> nested(field, item)).toList();
    }

    String text(String field) {
        return string(field, fields.path(field));
    }

    List<String> texts(String field) {
        return items(field).stream().map(item -> string(field, item)).toList();
    }

    boolean flag(String field) {
        if (has(field) && !fields.path(field).isBoolean()) {
            throw problem(field + " is neither true nor false. Write one of them, without quotes");
        }
        return fields.path(field).asBoolean(false);
    }

    /** The PEM text that {@code FIELD-data} holds in base64, or that the file {@code FIELD} holds. Empty for neither. */
    String pem(String field) {
        String data = text(field + "-data");
        if (data.isEmpty()) {
            return text(field).isEmpty() ? "" : file(field);
        }
        if (!text(field).isEmpty()) {
            throw problem("both " + field + " and " + field + "-data are set. Keep one");
        }
        try {
            return new String(Base64.getDecoder().decode(data.replaceAll("\\s", "")), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException _) {
            throw problem(field + "-data is not base64. Encode the whole PEM file with base64 -w0");
        }
    }

    /** Writes PEM text to a {@code *-data} field, unless it is empty. */
    static void putPem(ObjectNode into, String field, String pem) {
        if (!pem.isEmpty()) {
            into.put(field, Base64.getEncoder().encodeToString(pem.getBytes(StandardCharsets.UTF_8)));
        }
    }

    String file(String field) {
        Path file = path(field);
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException _) {
            throw problem("its " + field + " " + file + " cannot be read. Check the path and its permissions");
        }
    }

    Path path(String field) {
        try {
            return folder.resolve(text(field)).normalize();
        } catch (InvalidPathException _) {
            throw problem(field + " is not a path. Correct it");
        }
    }

    KubeconfigException problem(String what) {
        return new KubeconfigException(title + ": " + what);
    }

    /** Leaves the fields out, because they hold credentials. */
    @Override
    public String toString() {
        return title;
    }

    private KubeconfigEntry nested(String field, JsonNode value) {
        if (!value.isObject() && !value.isMissingNode() && !value.isNull()) {
            throw problem(field + " has a plain value or a list where fields belong. Check its indentation");
        }
        return new KubeconfigEntry(title, folder, value.isObject() ? value : Json.object());
    }

    private List<JsonNode> items(String field) {
        if (has(field) && !fields.path(field).isArray()) {
            throw problem(field + " is not a list. Start each item with a dash");
        }
        return fields.path(field).valueStream().toList();
    }

    private String string(String field, JsonNode value) {
        if (!value.isString() && !value.isMissingNode() && !value.isNull()) {
            throw problem(field + " has a value that is not a string. Put it in quotes");
        }
        return value.isString() ? value.stringValue() : "";
    }
}
