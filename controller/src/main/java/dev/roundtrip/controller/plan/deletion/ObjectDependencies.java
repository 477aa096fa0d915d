package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Finds what objects need from each other. One object needs another if its {@link #of} shares a key with the other's
 * {@link #providedBy}. Some keys are not objects, but stand for a kind, an account's permissions or a group's operator.
 */
public final class ObjectDependencies {
    static final String RBAC = "rbac.authorization.k8s.io";
    private static final Pattern NAMES_A_SECRET = Pattern.compile("(?i)secret|password|credential");

    /** The fields by which a Pod's spec names a ConfigMap, a Secret or a claim, at any depth. */
    private static final Map<String, String> KINDS_BY_FIELD = Map.of(
            "configMap", "ConfigMap",
            "configMapRef", "ConfigMap",
            "configMapKeyRef", "ConfigMap",
            "secret", "Secret",
            "secretRef", "Secret",
            "secretKeyRef", "Secret",
            "nodePublishSecretRef", "Secret",
            "azureFile", "Secret",
            "imagePullSecrets", "Secret",
            "persistentVolumeClaim", "PersistentVolumeClaim");

    private ObjectDependencies() {}

    /** What any object needs in order to exist: its namespace and the definition of its kind. */
    public static Set<ObjectKey> of(ObjectKey key) {
        ObjectKey kind = kind(key.group(), key.kind());
        return key.namespace().isEmpty()
                ? Set.of(kind)
                : Set.of(kind, new ObjectKey("", "Namespace", "", key.namespace()));
    }

    public static Set<ObjectKey> of(JsonNode object) {
        ObjectKey key = ObjectKey.of(object);
        Set<ObjectKey> needs = new HashSet<>(of(key));
        JsonNode spec = object.path("spec");
        addForPods(BuiltInKinds.podSpecOf(object), key.namespace(), needs);
        if (key.is("", "PersistentVolumeClaim")) {
            needs.add(new ObjectKey("", "PersistentVolume", "", Json.text(spec, "volumeName")));
        } else if (key.is("", "ServiceAccount")) {
            needs.add(rightsOf(key.namespace(), key.name()));
        } else if (key.group().equals(RBAC)) {
            String kind = Json.text(object, "roleRef", "kind");
            String namespace = kind.equals("Role") ? key.namespace() : "";
            needs.add(new ObjectKey(RBAC, kind, namespace, Json.text(object, "roleRef", "name")));
        } else if (!BuiltInKinds.has(key)) {
            needs.add(providerConfig(Json.text(spec, "providerConfigRef", "name")));
            addSecrets("", spec, key.namespace(), needs);
            String account = Json.text(spec, "serviceAccountName");
            needs.add(new ObjectKey("", "ServiceAccount", key.namespace(), account));
            needs.add(rightsOf(key.namespace(), account));
            if (!object.at("/metadata/finalizers").isEmpty()) {
                needs.add(operatorOf(key.group()));
            }
        }
        return needs;
    }

    public static Set<ObjectKey> providedBy(JsonNode object) {
        ObjectKey key = ObjectKey.of(object);
        Set<ObjectKey> provided = new HashSet<>(Set.of(key));
        if (key.is("apiextensions.k8s.io", "CustomResourceDefinition")) {
            provided.add(kind(Json.text(object, "spec", "group"), Json.text(object, "spec", "names", "kind")));
        } else if (key.kind().endsWith("ProviderConfig")) {
            provided.add(providerConfig(key.name()));
        } else if (key.group().equals(RBAC)) {
            for (JsonNode subject : object.path("subjects")) {
                String namespace = Json.text(subject, "namespace");
                if (Json.text(subject, "kind").equals("ServiceAccount")) {
                    provided.add(
                            rightsOf(namespace.isEmpty() ? key.namespace() : namespace, Json.text(subject, "name")));
                }
            }
        }
        return provided;
    }

    /** Whether a Pod's spec can name an object of this kind in its own namespace. */
    public static boolean isForPods(ObjectKey key) {
        return key.group().isEmpty()
                && (KINDS_BY_FIELD.containsValue(key.kind())
                        || Set.of("ServiceAccount", "Service").contains(key.kind()));
    }

    private static void addForPods(JsonNode spec, String namespace, Set<ObjectKey> needs) {
        String account = Json.text(spec, "serviceAccountName");
        // Kubernetes re-creates the default service account.
        if (!account.isEmpty() && !account.equals("default")) {
            needs.add(new ObjectKey("", "ServiceAccount", namespace, account));
        }
        needs.add(new ObjectKey("", "Service", namespace, Json.text(spec, "subdomain")));
        addReferences("", spec, namespace, needs);
    }

    private static void addReferences(String field, JsonNode node, String namespace, Set<ObjectKey> needs) {
        String kind = KINDS_BY_FIELD.get(field);
        if (kind != null && node.isObject() && !node.path("optional").asBoolean(false)) {
            Stream.of("name", "secretName", "claimName")
                    .forEach(name -> needs.add(new ObjectKey("", kind, namespace, Json.text(node, name))));
        } else if (node.isObject()) {
            node.forEachEntry((name, child) -> addReferences(name, child, namespace, needs));
        } else {
            node.forEach(item -> addReferences(field, item, namespace, needs));
        }
    }

    /** Custom resources have no standard way to refer to a Secret, but the field's name nearly always shows it. */
    private static void addSecrets(String field, JsonNode node, String namespace, Set<ObjectKey> needs) {
        if (NAMES_A_SECRET.matcher(field).find()) {
            String elsewhere = Json.text(node, "namespace");
            String name = node.isString() ? node.stringValue() : Json.text(node, "name");
            needs.add(new ObjectKey("", "Secret", elsewhere.isEmpty() ? namespace : elsewhere, name));
        }
        if (node.isObject()) {
            node.forEachEntry((name, child) -> addSecrets(name, child, namespace, needs));
        } else {
            node.forEach(item -> addSecrets(field, item, namespace, needs));
        }
    }

    private static ObjectKey kind(String group, String kind) {
        return new ObjectKey(group, kind, "", "");
    }

    static ObjectKey operatorOf(String group) {
        return new ObjectKey(group, "operator", "", "");
    }

    static ObjectKey rightsOf(String namespace, String account) {
        return new ObjectKey(RBAC, "rights", namespace, account);
    }

    private static ObjectKey providerConfig(String name) {
        return new ObjectKey("", "ProviderConfig", "", name);
    }
}
