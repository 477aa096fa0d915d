package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.KeptField.Reason;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A client that creates an object owns its defaults too, so adoption keeps the defaults that it does not recognise,
 * such as a CRD's. If such a field would block a removal by Git, a dry run shows whether it is only a default.
 */
public final class AdoptedDefaults {
    private AdoptedDefaults() {}

    /** Whether {@code target} removes a field that was found on adoption, or the block around one. */
    public static boolean mayBlockRemoval(ObjectState state, Manifest target) {
        List<FieldPath> found = state.kept().stream()
                .filter(kept -> kept.is(Reason.FOUND))
                .map(KeptField::path)
                .toList();
        if (found.isEmpty()) {
            return false;
        }
        JsonNode previous = state.declared().tree();
        JsonNode next = target.tree();
        return found.stream().anyMatch(path -> {
            // The API server fills in serviceAccountName from the deprecated serviceAccount.
            FieldPath alias = path.parent().field("serviceAccount");
            if (path.lastField().equals("serviceAccountName") && !alias.isSameIn(previous, next)) {
                return true;
            }
            FieldPath block = path;
            while (!block.existsIn(previous)) {
                block = block.parent();
            }
            JsonNode rest = block.get(next);
            return rest.isMissingNode()
                    || (!path.get(previous).isNull()
                            && (rest.isNull() || path.get(next).isNull()));
        });
    }

    /** Stops keeping the fields that also appear in {@code created}, a dry run of creating the state's manifest. */
    public static ObjectState forget(ObjectState state, JsonNode created) {
        JsonNode seen = state.seen().tree();
        return state.with(
                state.keptWhere(kept -> !kept.is(Reason.FOUND) || !kept.path().isSameIn(seen, created)), state.drift());
    }
}
