package dev.roundtrip.e2e.cloud;

import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Crossplane's core with one Composition, which makes one resource of each of {@code parts}. A composite is of version 2
 * if it has a namespace, and otherwise of version 1, where it serves a claim.
 */
record Crossplane(Kind composite, List<Kind> parts) {
    private static final String MANAGER = "crossplane";
    private static final String COMPOSITE_MANAGER = "apiextensions.crossplane.io/composite";
    private static final String CLAIM_MANAGER = "apiextensions.crossplane.io/claim";
    private static final String RESOURCE_NAME = "crossplane.io/composition-resource-name";

    void reconcileComposite(ReconciledObject xr) {
        xr.finalizer(MANAGER, "composite.apiextensions.crossplane.io", !xr.isDeleting());
        if (xr.isDeleting()) {
            return;
        }
        String machinery = composite.namespaced() ? "{crossplane: %s}" : "%s";
        xr.update(
                MANAGER,
                "{metadata: {labels: {crossplane.io/composite: %s}}, spec: %s}",
                xr.at(".metadata.name"),
                machinery.formatted("{compositionRef: {name: standard}}"));
        List<Fixture> wanted = parts.stream().map(part -> compose(xr, part)).toList();
        ArrayNode references = Json.MAPPER.createArrayNode();
        wanted.forEach(each -> references
                .addObject()
                .put("apiVersion", Json.text(each.json(), "apiVersion"))
                .put("kind", Json.text(each.json(), "kind"))
                .put("name", each.name()));
        // The references are saved first, so that nothing is ever composed and then lost.
        xr.apply(COMPOSITE_MANAGER, (ObjectNode)
                Values.yaml("spec: " + machinery.formatted("{resourceRefs: " + references + "}")));
        List<JsonNode> composed = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            composed.add(xr.api.apply(
                    path(xr, parts.get(i), wanted.get(i).name()),
                    composedManager(xr),
                    wanted.get(i).json()));
        }
        report(xr, COMPOSITE_MANAGER, composed.stream().allMatch(Crossplane::isReady));
    }

    void reconcileClaim(ReconciledObject claim) {
        String name = claim.at(".spec.resourceRef.name");
        if (claim.isDeleting() && !name.isEmpty()) {
            claim.api.delete(composite.collection("") + "/" + name);
        }
        claim.finalizer(MANAGER, "finalizer.apiextensions.crossplane.io", !claim.isDeleting());
        if (claim.isDeleting()) {
            return;
        }
        name = name.isEmpty() ? generated(claim) : name;
        claim.update(
                MANAGER,
                "spec: {compositeDeletePolicy: Background, resourceRef: {apiVersion: %s, kind: %s, name: %s}}",
                composite.apiVersion(),
                composite.kind(),
                name);
        Fixture xr = Fixture.object(
                composite,
                name,
                "spec: {region: %s, storageGB: %s, claimRef: {apiVersion: %s, kind: %s, namespace: %s, name: %s}}"
                        .formatted(
                                claim.at(".spec.region"),
                                claim.at(".spec.storageGB"),
                                claim.kind.apiVersion(),
                                claim.kind.kind(),
                                claim.at(".metadata.namespace"),
                                claim.at(".metadata.name")));
        report(
                claim,
                MANAGER,
                isReady(claim.api.apply(composite.collection("") + "/" + name, CLAIM_MANAGER, xr.json())));
    }

    private Fixture compose(ReconciledObject xr, Kind part) {
        String role = part.kind().toLowerCase(Locale.ROOT);
        String name = FieldPath.parse(composite.namespaced() ? ".spec.crossplane.resourceRefs" : ".spec.resourceRefs")
                .get(xr.json())
                .valueStream()
                .filter(ref -> Json.text(ref, "kind").equals(part.kind()))
                .map(ref -> Json.text(ref, "name"))
                .filter(known -> isUsable(xr, xr.api.get(path(xr, part, known))))
                .findFirst()
                .orElseGet(() -> generated(xr));
        return Fixture.object(part, name, """
                metadata:
                  labels: {crossplane.io/composite: %s}
                  ownerReferences:
                  - {apiVersion: %s, kind: %s, name: %1$s, uid: "%s", controller: true, blockOwnerDeletion: true}
                spec:
                  forProvider: {region: %s, allocatedStorage: %s}
                """.formatted(
                                xr.at(".metadata.name"),
                                composite.apiVersion(),
                                composite.kind(),
                                xr.at(".metadata.uid"),
                                xr.at(".spec.region"),
                                xr.at(".spec.storageGB")))
                .annotated(RESOURCE_NAME, role);
    }

    /** One that is missing or is another's is composed anew. One with no owner is taken over, if it says which it is. */
    private static boolean isUsable(ReconciledObject xr, JsonNode found) {
        return !Json.text(found, "metadata", "annotations", RESOURCE_NAME).isEmpty()
                && found.path("metadata")
                        .path("ownerReferences")
                        .valueStream()
                        .allMatch(owner -> Json.text(owner, "uid").equals(xr.at(".metadata.uid")));
    }

    private static String path(ReconciledObject xr, Kind part, String name) {
        return part.collection(xr.at(".metadata.namespace")) + "/" + name;
    }

    private static String generated(ReconciledObject parent) {
        return parent.at(".metadata.name") + "-" + UUID.randomUUID().toString().substring(0, 5);
    }

    /** It ends in a hash of the composite's name and kind. */
    private String composedManager(ReconciledObject xr) {
        byte[] identity = (xr.at(".metadata.name") + composite.kind()).getBytes(StandardCharsets.UTF_8);
        return "apiextensions.crossplane.io/composed/"
                + UUID.nameUUIDFromBytes(identity).toString().replace("-", "").repeat(2);
    }

    private static boolean isReady(JsonNode object) {
        return Values.at(object, ".status.conditions[type=\"Ready\"].status").equals("True");
    }

    private static void report(ReconciledObject subject, String manager, boolean ready) {
        subject.report(
                manager,
                "{conditions: [{type: Synced, status: 'True', reason: ReconcileSuccess}, {type: Ready, status: '%s', reason: %s}]}",
                ready ? "True" : "False",
                ready ? "Available" : "Creating");
    }
}
