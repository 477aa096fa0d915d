package dev.roundtrip.controller.release;

import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.checkpoint.GeneratedSecrets;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.plan.order.Normaliser;
import dev.roundtrip.git.Digests;
import dev.roundtrip.renderer.generated.SecretBytes;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.ChartOutput;
import dev.roundtrip.renderer.model.LiveLookup;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the live objects for one render of a chart. Each is read once, so that all Helm runs see the same. */
public final class LiveObjects {
    private static final FieldPath MARK = FieldPath.of("metadata", "annotations", "roundtrip.dev/rendered-as");

    private final ApiServer api;
    private final Discovery discovery;
    private final String namespace;
    private final boolean deploying;
    private final Map<ObjectKey, JsonNode> read = new HashMap<>();
    private final Map<ObjectKey, Manifest> overlaid = new HashMap<>();

    /** @param deploying true to fail on a Secret that may not be read. A preview treats it as missing */
    public LiveObjects(ApiServer api, Discovery discovery, String namespace, boolean deploying) {
        this.api = api;
        this.discovery = discovery;
        this.namespace = namespace;
        this.deploying = deploying;
    }

    /** Annotates each object with its key, so that it can be recognised after {@code spec.kustomize} renames it. */
    static List<RenderedObject> marked(List<RenderedObject> objects) {
        List<RenderedObject> marked = new ArrayList<>();
        for (RenderedObject object : objects) {
            ObjectNode tree = object.manifest().tree();
            MARK.set(tree, Json.string(markOf(object.manifest().key())));
            marked.add(new RenderedObject(Manifest.of(tree), object.origin(), object.chartCrd()));
        }
        return marked;
    }

    /** Remembers the name and namespace that each {@link #marked} object has after {@code spec.kustomize}. */
    void recordFinalNames(List<RenderedObject> rendered, List<RenderedObject> finished) {
        Map<String, Manifest> byMark = new HashMap<>();
        finished.forEach(
                object -> byMark.put(Json.text(MARK.get(object.manifest().tree())), object.manifest()));
        for (RenderedObject object : rendered) {
            ObjectKey key = object.manifest().key();
            overlaid.put(key, byMark.getOrDefault(markOf(key), object.manifest()));
        }
    }

    LiveLookup live(Optional<ReclaimRequest> reclaim) {
        return new LiveLookup() {
            @Override
            public JsonNode find(ObjectKey rendered) {
                Manifest manifest = overlaid.get(rendered);
                return manifest == null
                        ? Json.ABSENT
                        : LiveObjects.this.find(manifest, deploying && rendered.isSecret());
            }

            @Override
            public boolean isReclaimed(ObjectKey secret, String key) {
                return reclaim.filter(request -> GeneratedSecrets.requestsKey(request, secretKey(secret), key))
                        .isPresent();
            }
        };
    }

    /** Whether any of these objects exists and proves that the app is installed. */
    boolean showInstalled(List<RenderedObject> finished) {
        return finished.stream()
                .map(RenderedObject::manifest)
                .anyMatch(manifest -> InstallEvidence.provesInstall(manifest)
                        && find(manifest, deploying).isObject());
    }

    GeneratedSecrets generatedBy(ChartOutput output, GeneratedSecrets.Basis basis, String reclaim) {
        Map<ObjectKey, Set<String>> secrets = new HashMap<>();
        Set<String> expected = new HashSet<>();
        output.generatedValues().keys().forEach((rendered, keys) -> {
            ObjectKey secret = secretKey(rendered);
            secrets.put(secret, keys);
            expected.addAll(digests(secret, keys, get(ApiResource.SECRETS, secret, deploying)));
            output.rendering().objects().stream()
                    .filter(object -> object.manifest().key().equals(rendered))
                    .forEach(object -> expected.addAll(
                            digests(secret, keys, object.manifest().tree())));
        });
        return new GeneratedSecrets(basis, secrets, expected, reclaim);
    }

    /** Whether someone has changed a generated key since the render. Deploying would overwrite their value. */
    boolean hasChanged(GeneratedSecrets generated) {
        return generated.secrets().entrySet().stream()
                .anyMatch(secret -> !generated
                        .expected()
                        .containsAll(digests(
                                secret.getKey(),
                                secret.getValue(),
                                get(ApiResource.SECRETS, secret.getKey(), deploying))));
    }

    private static String markOf(ObjectKey key) {
        return key.group() + " " + key;
    }

    private ObjectKey secretKey(ObjectKey rendered) {
        Manifest manifest = overlaid.get(rendered);
        return manifest == null
                ? ApiResource.SECRETS.key(
                        rendered.namespace().isEmpty() ? namespace : rendered.namespace(), rendered.name())
                : keyOf(manifest, ApiResource.SECRETS);
    }

    private JsonNode find(Manifest manifest, boolean required) {
        ObjectKey key = manifest.key();
        Optional<ApiResource> resource = key.isSecret()
                ? Optional.of(ApiResource.SECRETS)
                : discovery.kinds().nearest(key.group(), key.kind(), manifest.apiVersion());
        return resource.filter(_ -> !key.name().isEmpty())
                .map(served -> get(served, keyOf(manifest, served), required))
                .orElse(Json.ABSENT);
    }

    private ObjectKey keyOf(Manifest manifest, ApiResource resource) {
        return Normaliser.normalise(manifest, resource.namespaced() ? namespace : "")
                .manifest()
                .key();
    }

    private JsonNode get(ApiResource resource, ObjectKey key, boolean required) {
        try {
            return read.computeIfAbsent(
                    key,
                    _ -> api.find(resource.path(key)).map(JsonNode.class::cast).orElse(Json.ABSENT));
        } catch (ApiException e) {
            if (required || !e.isForbidden()) {
                throw e;
            }
            return Json.ABSENT;
        }
    }

    private static List<String> digests(ObjectKey secret, Set<String> keys, JsonNode content) {
        return SecretBytes.of(content).entrySet().stream()
                .filter(value -> keys.contains(value.getKey()))
                .map(value -> Digests.of(List.of(secret.toString(), value.getKey(), value.getValue())))
                .toList();
    }
}
