package dev.roundtrip.controller.promote;

import dev.roundtrip.controller.plan.model.PromotableField;
import dev.roundtrip.renderer.edit.DocumentEditor;
import dev.roundtrip.renderer.edit.UneditableException;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A plain manifest or a strategic merge patch, in a file.
 *
 * @param place in the document, which may be a List
 * @param key as it is written, before Kustomize or a namespace is applied
 */
record ManifestLocation(String file, int document, FieldPath place, ObjectKey key) {
    /** None in a file that is not YAML or JSON, or that SOPS has encrypted. */
    static List<ManifestLocation> in(String file, byte[] content) {
        List<YamlReader.Document> documents;
        try {
            documents = YamlReader.documents(file, content);
        } catch (YamlException _) {
            return List.of();
        }
        List<ManifestLocation> sites = new ArrayList<>();
        for (int i = 0; i < documents.size(); i++) {
            if (documents.get(i).value().has("sops")) {
                return List.of();
            }
            List<FieldPath> items = FieldPath.of("items")
                    .child(new Step.AnyItem())
                    .expand(documents.get(i).value());
            for (FieldPath place : items.isEmpty() ? List.of(FieldPath.ROOT) : items) {
                sites.add(new ManifestLocation(
                        file, i, place, ObjectKey.of(place.get(documents.get(i).value()))));
            }
        }
        return sites;
    }

    /** Kustomize may add to a name and replace a namespace, so only rendering tells for sure. */
    boolean mayDeclare(ObjectKey object) {
        return key.is(object.group(), object.kind())
                && !key.name().isEmpty()
                && object.name().contains(key.name());
    }

    /**
     * The fields that are written here as they are rendered. On any other, something else has the last word, or it holds a
     * variable that an edit would destroy.
     */
    List<PromotableField> deciding(byte[] content, List<PromotableField> fields, JsonNode rendered) {
        JsonNode written = place.get(read(content));
        return fields.stream()
                .filter(field ->
                        Json.same(field.path().get(written), field.path().get(rendered)))
                .toList();
    }

    byte[] edited(byte[] content, List<PromotableField> fields) throws UneditableException {
        ObjectNode wanted = read(content);
        fields.forEach(field -> field.writeTo((ObjectNode) place.get(wanted)));
        return DocumentEditor.edit(content, document, wanted);
    }

    private ObjectNode read(byte[] content) {
        return (ObjectNode) YamlReader.documents(file, content).get(document).value();
    }
}
