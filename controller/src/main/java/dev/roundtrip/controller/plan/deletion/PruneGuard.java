package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What an object's own markers say about deleting it, and whether it is a GitSync's to delete. */
public final class PruneGuard {
    public enum Occasion {
        /** A commit has dropped the object. */
        DROPPED,
        /** The GitSync is being deleted. */
        TEARDOWN
    }

    private PruneGuard() {}

    /** The marker that protects the object: Roundtrip's own, or one that Flux, Argo CD or Helm would honour. */
    public static Optional<String> objection(JsonNode object, Occasion occasion) {
        String option = occasion == Occasion.DROPPED ? "Prune" : "Delete";
        Set<String> argo = Set.copyOf(List.of(
                WritePolicy.marker(object, "argocd.argoproj.io/sync-options").split("(?:(?<!\\s)\\s++)?,\\s*+", -1)));
        return Stream.of(
                        marker(object, MetadataKeys.PRUNE, "false"),
                        marker(object, "kustomize.toolkit.fluxcd.io/prune", "disabled"),
                        marker(object, "kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
                        marker(object, "helm.sh/resource-policy", "keep"),
                        Stream.of(option + "=false", option + "=confirm")
                                .filter(argo::contains)
                                .findFirst())
                .flatMap(Optional::stream)
                .map(marker -> "it is marked " + marker)
                .findFirst();
    }

    /** Whether the object is marked to be deleted even if it is data. */
    public static boolean allowsDataLoss(JsonNode object) {
        return WritePolicy.marker(object, MetadataKeys.PRUNE).equals("true");
    }

    /** What the last manifest says against deleting, where the object's own markers do not say it. */
    public static Optional<String> declaredObjection(ObjectState state, Occasion occasion) {
        // An earlier release deployed such manifests. That the render leaves one out is no sign that Git dropped it.
        if (occasion == Occasion.DROPPED && state.declared().isLocalConfig()) {
            return Optional.of("it was deployed while marked " + Manifest.LOCAL_CONFIG);
        }
        // A manifest may not have been written, as under reconcile: disabled.
        return state.applied() ? Optional.empty() : objection(state.declared().tree(), occasion);
    }

    /**
     * Whether the live object is the one that a GitSync applied, and not a namesake.
     *
     * @param appliedUid empty if the answer to the write was lost
     */
    public static boolean isOurs(JsonNode live, String appliedUid, String sync) {
        if (!appliedUid.isEmpty()) {
            return appliedUid.equals(ObjectMeta.uid(live));
        }
        return ObjectMeta.gitSync(live).equals(sync)
                && ObjectMeta.managedFields(live)
                        .anyMatch(entry -> FieldOwner.of(entry).isSelf());
    }

    private static Optional<String> marker(JsonNode object, String name, String value) {
        return WritePolicy.marker(object, name).equalsIgnoreCase(value)
                ? Optional.of(name + ": " + value)
                : Optional.empty();
    }
}
