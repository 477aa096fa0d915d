package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Which objects are data: things that Git cannot bring back once they are deleted. */
public final class DataRules {
    public static final String CLOUD = "it is a cloud resource";

    private DataRules() {}

    /** Why every object of a kind is data, if it is. Cloud resources are judged apart, since a policy can release them. */
    public static Optional<String> ofKind(ObjectKey key) {
        if (BuiltInKinds.isDefinition(key)) {
            return Optional.of("deleting a " + key.kind() + " deletes all of its objects");
        }
        if (isVolume(key)) {
            return Optional.of("a " + key.kind() + " holds data");
        }
        return isOtherDeployers(key)
                ? Optional.of("deleting a " + key.kind() + " can delete the app that it deploys")
                : Optional.empty();
    }

    /**
     * Why an object is data by its content. A StatefulSet is asked directly, because its controller may not have made
     * it the owner of its claims yet.
     *
     * @param declared what Git last declared for it, or null for an object that no GitSync manages, such as a hook
     * @param generated whether a chart generated one of its values
     */
    public static Optional<String> ofContent(JsonNode live, @Nullable Manifest declared, boolean generated) {
        ObjectKey key = ObjectKey.of(live);
        JsonNode spec = live.path("spec");
        if (key.is("apps", "StatefulSet")
                && !spec.path("volumeClaimTemplates").isEmpty()
                && Json.text(spec, "persistentVolumeClaimRetentionPolicy", "whenDeleted")
                        .equals("Delete")) {
            return Optional.of("its claims would be deleted with it");
        }
        if (!key.isSecret() || declared == null || isRegenerated(live)) {
            return Optional.empty();
        }
        if (generated) {
            return Optional.of("it holds a value that a chart generated");
        }
        Map<String, String> inGit = Json.strings(declared.tree().path("data"));
        boolean foreign = Json.strings(live.path("data")).entrySet().stream()
                .anyMatch(value -> !value.getValue().isEmpty() && !isSame(value.getValue(), inGit.get(value.getKey())));
        return foreign ? Optional.of("it holds a value that is not in Git") : Optional.empty();
    }

    /** Whether a Secret's values come from a controller, which makes them again. Its metadata is enough to tell. */
    public static boolean isRegenerated(JsonNode secret) {
        return !ObjectMeta.annotation(secret, "kubernetes.io/service-account.name")
                        .isEmpty()
                || secret.at("/metadata/ownerReferences")
                        .valueStream()
                        .anyMatch(owner -> owner.path("controller").asBoolean(false));
    }

    /** Whether a claim is a Pod's generic ephemeral volume, which is scratch space that goes with every rollout. */
    public static boolean isEphemeral(JsonNode claim) {
        ObjectKey key = ObjectKey.of(claim);
        return key.is("", "PersistentVolumeClaim")
                && claim.at("/metadata/ownerReferences")
                        .valueStream()
                        .anyMatch(owner -> Json.text(owner, "kind").equals("Pod")
                                && owner.path("controller").asBoolean(false)
                                && key.name().startsWith(Json.text(owner, "name") + "-"));
    }

    /** The server drops the line breaks of wrapped base64. */
    private static boolean isSame(String live, @Nullable String declared) {
        return declared != null && live.equals(declared.replace("\n", "").replace("\r", ""));
    }

    private static boolean isVolume(ObjectKey key) {
        return key.is("", "PersistentVolumeClaim")
                || key.is("", "PersistentVolume")
                || (key.group().endsWith("snapshot.storage.k8s.io")
                        && !key.kind().endsWith("Class"));
    }

    private static boolean isOtherDeployers(ObjectKey key) {
        return key.group().endsWith(".fluxcd.io")
                || key.group().equals("fluxcd.controlplane.io")
                || (key.group().equals("argoproj.io")
                        && Set.of("Application", "ApplicationSet", "AppProject").contains(key.kind()));
    }
}
