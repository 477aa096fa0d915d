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

/** Decides which objects hold data, meaning that Git cannot bring them back once they are deleted. */
public final class DataRules {
    public static final String CLOUD = "it is a cloud resource";

    private DataRules() {}

    /** Why every object of a kind holds data, if so. Cloud resources are separate, as a policy can allow their loss. */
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
     * Why this particular object holds data, if it does. A StatefulSet's retention policy is checked directly, because
     * its controller may not have made it the owner of its claims yet.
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

    /** Whether a controller generates the Secret's values, and would do so again. It needs only the metadata. */
    public static boolean isRegenerated(JsonNode secret) {
        return !ObjectMeta.annotation(secret, "kubernetes.io/service-account.name")
                        .isEmpty()
                || ObjectMeta.ownerReferences(secret)
                        .anyMatch(owner -> owner.path("controller").asBoolean(false));
    }

    /** Whether a claim is a Pod's generic ephemeral volume, which every rollout deletes anyway. */
    public static boolean isEphemeral(JsonNode claim) {
        ObjectKey key = ObjectKey.of(claim);
        return key.is("", "PersistentVolumeClaim")
                && ObjectMeta.ownerReferences(claim)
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
