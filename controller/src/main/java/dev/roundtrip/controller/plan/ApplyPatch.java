package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A commit's changes as a JSON patch. A forced apply must name a resource version, and so never lands on an object that
 * is written faster than a plan makes its round trip. A patch depends only on the values that it changes.
 */
final class ApplyPatch {
    private ApplyPatch() {}

    /** Empty where only an apply does the right thing. */
    static Optional<ArrayNode> of(ObjectState state, Manifest target, ObjectNode live, Context context) {
        if (!state.applied() || !state.declared().apiVersion().equals(target.apiVersion())) {
            return Optional.empty();
        }
        Carry carry = new Carry(state, target, context);
        ObjectNode body = ApplyBody.of(state, carry, live, context);
        Ownership ownership = new Ownership(live);
        ObjectNode wanted = live.deepCopy();
        Set<FieldPath> replaced = new HashSet<>();
        for (Change change : Differ.diff(Content.of(carry.previous), Content.of(carry.next), Json.ABSENT)) {
            FieldPath path = ownership.atomicAround(change.path()).orElse(change.path());
            boolean atomic = path.length() < change.path().length();
            if (atomic && !replaced.add(path)) {
                continue;
            }
            JsonNode value = path.get(body);
            if (value.isMissingNode()) {
                List<Owner> owners = ownership.owners(path);
                boolean oursAlone = !owners.isEmpty() && owners.stream().allMatch(Owner::isSelf);
                if (oursAlone && path.get(carry.next).isMissingNode()) {
                    Trees.prune(wanted, path, body);
                }
            } else if (!atomic && change.reorder()) {
                change.redo(wanted);
            } else if (atomic || !value.isContainer() || isOneValue(path, live, ownership)) {
                Trees.copy(body, wanted, path);
            } else {
                return Optional.empty();
            }
        }
        return Optional.of(JsonPatch.between(live, wanted));
    }

    /** Whether setting this place whole loses nothing that an apply would have merged. */
    private static boolean isOneValue(FieldPath path, JsonNode live, Ownership ownership) {
        return path.get(live).isMissingNode() || ownership.isAtomic(path);
    }
}
