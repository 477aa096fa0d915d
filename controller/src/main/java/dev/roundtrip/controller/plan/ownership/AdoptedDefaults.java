package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.KeptField.Reason;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Whoever creates an object owns its defaults too, so adoption keeps those that {@code BuiltInDefaults} does not know, such as a
 * CRD's. That matters only once such a field would hold in place what Git removes. The server is then asked.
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
            // The server fills this field in from its older name.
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

    /** @param created what the server would make of the state's manifest as a new object */
    public static ObjectState forget(ObjectState state, JsonNode created) {
        JsonNode seen = state.seen().tree();
        return state.with(
                state.kept().stream()
                        .filter(kept -> !kept.is(Reason.FOUND) || !kept.path().isSameIn(seen, created))
                        .toList(),
                state.drift());
    }
}
