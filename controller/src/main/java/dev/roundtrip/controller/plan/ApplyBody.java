package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Git's manifest as it is sent, so that no kept value is written over and none is lost. */
final class ApplyBody {
    private final Carry carry;
    private final Ownership ownership;
    private final ObjectNode body;
    private final Set<FieldPath> untouched = new HashSet<>();
    private final boolean applied;

    private ApplyBody(ObjectState state, Carry carry, JsonNode live) {
        this.carry = carry;
        this.ownership = new Ownership(live);
        this.body = carry.next.deepCopy();
        this.applied = state.applied();
    }

    static ObjectNode of(ObjectState state, Carry carry, JsonNode live, Context context) {
        ApplyBody builder = new ApplyBody(state, carry, live);
        for (Kept kept : Trees.inListOrder(carry.ledger.kept, Kept::path, carry.values)) {
            // Finalizers are a set, in which each writer's values stand beside the others'.
            if (!kept.path().equals(Fields.FINALIZERS)) {
                builder.leave(kept.path(), carry.values);
            }
        }
        if (isLeftToAutoscaler(state.key(), carry, context) && !isFoundSwitchedOff(state, live, context)) {
            builder.leave(Fields.REPLICAS, carry.values);
        }
        if (!state.drift().isEmpty() && state.isHeld(context)) {
            Trees.inListOrder(state.drift(), Drift::path, live).stream()
                    .filter(drift -> !drift.reorder())
                    .forEach(drift -> builder.leave(drift.path(), live));
        }
        builder.untouched.forEach(path -> path.remove(builder.body));
        builder.body.withObjectProperty("metadata").put("uid", state.uid());
        return builder.body;
    }

    /** An HPA leaves a workload at zero alone, so adopting one takes Git's count. */
    private static boolean isFoundSwitchedOff(ObjectState state, JsonNode live, Context context) {
        Autoscaler autoscaler = context.autoscaler();
        return !state.applied()
                && autoscaler != null
                && !autoscaler.scalesToZero()
                && Fields.REPLICAS.get(live).asInt(-1) == 0
                && Fields.REPLICAS.get(state.declared().tree()).asInt(0) > 0;
    }

    private static boolean isLeftToAutoscaler(ObjectKey key, Carry carry, Context context) {
        Autoscaler autoscaler = context.autoscaler();
        return autoscaler != null
                && Json.same(Fields.REPLICAS.get(carry.previous), Fields.REPLICAS.get(carry.next))
                && context.policy(key, Fields.REPLICAS, autoscaler.name(), carry.values) != Rule.Policy.REVERT;
    }

    /**
     * A field that others own is left out, so that their next write meets no conflict. One that Roundtrip owns is sent
     * as it is, since leaving it out would delete it. An atomic value goes whole or not at all.
     */
    private void leave(FieldPath path, JsonNode source) {
        boolean ours = ownership.owners(path).stream().anyMatch(Owner::isSelf);
        Optional<FieldPath> atomic = ownership.atomicAround(path);
        if (atomic.isPresent()) {
            Trees.copy(source, body, path);
            if (!ours && applied && carry.isUnchanged(atomic.get())) {
                untouched.add(atomic.get());
            }
        } else if (ours || carry.merged.contains(path) || (ownership.isItemKey(path) && hasItem(path))) {
            Trees.copy(source, body, path);
        } else {
            path.remove(body);
        }
    }

    private boolean hasItem(FieldPath field) {
        return !field.parent().get(body).isMissingNode();
    }
}
