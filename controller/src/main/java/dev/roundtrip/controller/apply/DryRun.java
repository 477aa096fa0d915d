package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.order.Stage;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** Dry-runs the objects of a commit. A refusal is ignored if the rest of the commit may remove its cause. */
public record DryRun(ApiServer api, GitSync sync, DesiredState desired, Set<ObjectKey> changing, boolean hooksFirst) {
    private static final Set<String> GRANT_OR_LIMIT = Set.of(
            "Namespace", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ResourceQuota", "LimitRange");

    /**
     * The object as the API server would store it, or empty if that cannot be known in advance.
     *
     * @throws Refusal or {@link ApiException} if the real write would fail
     */
    public Optional<ObjectNode> of(WriteView view, Manifest target) {
        if (desired.definitionOf(target.key()).filter(changing::contains).isPresent()) {
            return Optional.empty();
        }
        ObjectNode live = view.live();
        ObjectState state = live == null ? null : ApplyFailureAnalysis.stateFor(view, target);
        ObjectWriter writer = new ObjectWriter(api, view, target, sync.id());
        try {
            return Optional.of(
                    state == null
                            ? ObjectWriter.create(
                                    api, view.path(), ObjectWriter.withOwner(target.tree(), sync.id()), true, true)
                            : writer.dryRun(state));
        } catch (ApiException e) {
            if (isInconclusive(e, target.key())) {
                return Optional.empty();
            }
            if (state == null) {
                throw e;
            }
            return new ApplyFailureAnalysis(api, view, target, sync.id()).of(e)
                            instanceof ApplyFailureAnalysis.HoldBack(ObjectState fallback)
                    ? Optional.of(writer.dryRun(fallback))
                    : Optional.empty();
        }
    }

    /** Whether the real write may succeed although its dry run failed. */
    private boolean isInconclusive(ApiException e, ObjectKey key) {
        // This commit may be the one that fixes the webhook's server.
        if (e.isConflict()
                || ApiErrors.isUnknownKind(e)
                || ApiErrors.isWebhookUnavailable(e)
                || ApiErrors.isMissingNamespace(e, sync.targetNamespace())) {
            return true;
        }
        // A hook may create what is missing, or delete what is immutable.
        if (hooksFirst
                && (ApiErrors.isMissingObject(e)
                        || !ApiErrors.immutableFields(e).isEmpty())) {
            return true;
        }
        return (e.isForbidden() || e.isNotFound())
                && changing.stream()
                        .filter(other -> Stage.of(other).compareTo(Stage.of(key)) < 0)
                        .anyMatch(other -> ApiErrors.isMissingObject(e, other.name())
                                || (e.isForbidden() && GRANT_OR_LIMIT.contains(other.kind())));
    }
}
