package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The reasons, read off an object itself, not to delete it. */
public enum PruneGuard {
    /** Its own marker, or one that Flux, Argo CD or Helm would honour. */
    MARKED {
        @Override
        Optional<String> objection(JsonNode object, Occasion occasion) {
            String option = occasion == Occasion.DROPPED ? "Prune" : "Delete";
            Set<String> argo = Set.copyOf(List.of(
                    Handling.marker(object, "argocd.argoproj.io/sync-options").split("\\s*,\\s*", -1)));
            return Stream.of(
                            said(object, PRUNE, "false"),
                            said(object, "kustomize.toolkit.fluxcd.io/prune", "disabled"),
                            said(object, "kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
                            said(object, "helm.sh/resource-policy", "keep"),
                            Stream.of(option + "=false", option + "=confirm")
                                    .filter(argo::contains)
                                    .findFirst())
                    .flatMap(Optional::stream)
                    .map(marker -> "it is marked " + marker)
                    .findFirst();
        }
    },
    /** Deleting one of these deletes much else: a namespace's objects, a kind's objects, data, another deployer's app. */
    PRECIOUS_KIND {
        @Override
        Optional<String> objection(JsonNode object, Occasion occasion) {
            ObjectKey key = ObjectKey.of(object);
            boolean precious = Stage.of(key) == Stage.DEFINITIONS
                    || key.is("", "PersistentVolumeClaim")
                    || key.group().endsWith(".fluxcd.io")
                    || key.group().equals("fluxcd.controlplane.io")
                    || (key.group().equals("argoproj.io")
                            && Set.of("Application", "ApplicationSet", "AppProject")
                                    .contains(key.kind()));
            return precious && !Handling.marker(object, PRUNE).equals("true")
                    ? Optional.of("a " + key.kind() + " is only deleted when marked " + PRUNE + ": \"true\"")
                    : Optional.empty();
        }
    };

    public enum Occasion {
        /** A commit has dropped the object. */
        DROPPED,
        /** The GitSync is being deleted. */
        TEARDOWN
    }

    private static final String PRUNE = Markers.PRUNE;

    abstract Optional<String> objection(JsonNode object, Occasion occasion);

    /** Why the live object must stay, if it must. */
    public static Optional<String> firstObjection(JsonNode live, Occasion occasion) {
        return Stream.of(values())
                .flatMap(guard -> guard.objection(live, occasion).stream())
                .findFirst();
    }

    /** A marker in a manifest that was not written, as under {@code reconcile: disabled}, and so is not on the object. */
    public static Optional<String> unwrittenObjection(ObjectState state, Occasion occasion) {
        return state.applied()
                ? Optional.empty()
                : MARKED.objection(state.declared().tree(), occasion);
    }

    /**
     * Whether the live object is the one that a GitSync applied, and not a namesake.
     *
     * @param appliedUid empty if the answer to the write was lost
     */
    public static boolean isOurs(JsonNode live, String appliedUid, String sync) {
        if (!appliedUid.isEmpty()) {
            return appliedUid.equals(Json.text(live, "metadata", "uid"));
        }
        return Json.text(live, "metadata", "annotations", Markers.SYNC).equals(sync)
                && live.path("metadata")
                        .path("managedFields")
                        .valueStream()
                        .anyMatch(entry -> Owner.of(entry).isSelf());
    }

    private static Optional<String> said(JsonNode object, String name, String value) {
        return Handling.marker(object, name).equalsIgnoreCase(value)
                ? Optional.of(name + ": " + value)
                : Optional.empty();
    }
}
