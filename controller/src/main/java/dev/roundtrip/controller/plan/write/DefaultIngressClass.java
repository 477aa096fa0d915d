package dev.roundtrip.controller.plan.write;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Admission gives an Ingress the cluster's default class when it is created without one, but never on an update. */
public final class DefaultIngressClass {
    public static final FieldPath PATH = FieldPath.of("spec", "ingressClassName");

    private static final FieldPath ANNOTATION = FieldPath.of("metadata", "annotations", "kubernetes.io/ingress.class");

    private DefaultIngressClass() {}

    /** Whether the previous manifest named a class and the next one does not. */
    public static boolean isNeeded(Manifest previous, Manifest next) {
        return next.key().is("networking.k8s.io", "Ingress") && namesClass(previous.tree()) && !namesClass(next.tree());
    }

    /** An Ingress whose dry-run creation shows the default class. It has no rules, which could clash with real ones. */
    public static ObjectNode probe(Manifest next) {
        ObjectNode probe = next.tree();
        probe.set("spec", Json.parse("""
                {"defaultBackend": {"service": {"name": "none", "port": {"number": 80}}}}"""));
        return probe;
    }

    private static boolean namesClass(JsonNode ingress) {
        return !BlankFields.isUnset(PATH.get(ingress)) || !BlankFields.isUnset(ANNOTATION.get(ingress));
    }
}
