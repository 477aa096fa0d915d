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

/** Dry-runs the objects of a commit, and tells a real refusal from one that the rest of the commit would cure. */
public final class DryRun {
    private static final Set<String> GRANT_OR_LIMIT = Set.of(
            "Namespace", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ResourceQuota", "LimitRange");

    private final ApiServer api;
    private final String sync;
    private final String targetNamespace;
    private final DesiredState declaration;
    private final Set<ObjectKey> changing;
    private final boolean hooksFirst;

    public DryRun(ApiServer api, GitSync sync, DesiredState declaration, Set<ObjectKey> changing, boolean hooksFirst) {
        this.api = api;
        this.sync = sync.id();
        this.targetNamespace = sync.targetNamespace();
        this.declaration = declaration;
        this.changing = changing;
        this.hooksFirst = hooksFirst;
    }

    /**
     * What the server would make of a manifest, or empty if that cannot be known beforehand.
     *
     * @throws Refusal or {@link ApiException} if the real write would fail
     */
    public Optional<ObjectNode> of(WriteView view, Manifest target) {
        if (declaration.definitionOf(target.key()).filter(changing::contains).isPresent()) {
            return Optional.empty();
        }
        ObjectNode live = view.live();
        ObjectState state = live == null ? null : ApplyFailureAnalysis.stateFor(view, target);
        ObjectWriter writer = new ObjectWriter(api, view, target, sync);
        try {
            return Optional.of(
                    state == null
                            ? ObjectWriter.create(
                                    api, view.path(), ObjectWriter.withOwner(target.tree(), sync), true, true)
                            : writer.dryRun(state));
        } catch (ApiException e) {
            if (isInconclusive(e, target.key())) {
                return Optional.empty();
            }
            if (state == null) {
                throw e;
            }
            return new ApplyFailureAnalysis(api, view, target, sync).of(e)
                            instanceof ApplyFailureAnalysis.HoldBack(ObjectState retreat)
                    ? Optional.of(writer.dryRun(retreat))
                    : Optional.empty();
        }
    }

    /** Whether the real write may succeed although its dry run failed. */
    private boolean isInconclusive(ApiException e, ObjectKey key) {
        // This commit may be the one that fixes the webhook's server.
        if (e.isConflict()
                || ApiErrors.isUnknownKind(e)
                || ApiErrors.isWebhookUnavailable(e)
                || ApiErrors.isMissingNamespace(e, targetNamespace)) {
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
