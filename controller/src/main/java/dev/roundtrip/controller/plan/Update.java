package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.write.Blanks;
import dev.roundtrip.controller.plan.write.DefaultClass;
import dev.roundtrip.controller.plan.write.DerivedDefaults;
import dev.roundtrip.controller.plan.write.Merge;
import dev.roundtrip.controller.plan.write.Objections;
import dev.roundtrip.controller.plan.write.Repeats;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * How a manifest is written to an existing object.
 *
 * @param body for a server-side apply
 * @param patch a JSON patch, where an apply would not leave what a first deploy of the manifest would
 * @param stuck a field that no update can bring to what a first deploy would make of it, or the empty string
 */
public record Update(ObjectNode body, Optional<ArrayNode> patch, String stuck) {
    /**
     * If a {@link Planner#handover} is due, the patch includes it, so that a dry run shows what the real write will do.
     *
     * @param sync the GitSync that the object is marked with
     * @param objections what the server had against earlier tries
     * @param defaultClass the {@link DefaultClass} that is due, or {@link Json#ABSENT}
     */
    public static Update of(
            ObjectState state,
            Manifest target,
            ObjectNode live,
            Context context,
            String sync,
            Objections objections,
            JsonNode defaultClass) {
        boolean custom = CloudKinds.isCustom(target.key());
        Carry carry = new Carry(state, target, context);
        ObjectNode body = ApplyBody.of(state, carry, live, context);
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(Markers.SYNC, sync);
        if (!custom) {
            Blanks.dropFromKeys(body);
        }
        Optional<ObjectNode> handedOver = Handover.outcome(state, live, context.managers());
        Merge.Result merged = Merge.of(new Merge.Input(
                carry.previous,
                state.applied(),
                body,
                handedOver.orElse(live),
                leftAlone(state, carry, context),
                carry.lapsed.stream().map(Kept::path).toList(),
                custom,
                manager -> partyOf(manager, context.managers()),
                objections));
        boolean needsPatch =
                merged.needsPatch() || (merged.removes() && handedOver.isPresent()) || Repeats.defeatApply(body);
        if (!defaultClass.isMissingNode()
                && !DefaultClass.PATH.get(merged.wanted()).isString()) {
            DefaultClass.PATH.set(merged.wanted(), defaultClass);
            needsPatch = true;
        }
        return new Update(
                body,
                needsPatch ? Optional.of(JsonPatch.between(live, merged.wanted())) : Optional.empty(),
                DerivedDefaults.staysHeadless(body, merged.wanted(), live) ? "spec.clusterIP" : "");
    }

    /** The places that {@link ApplyBody} may leave out although they are to stay. */
    private static List<FieldPath> leftAlone(ObjectState state, Carry carry, Context context) {
        List<FieldPath> places = new ArrayList<>();
        for (Kept kept : carry.ledger.kept) {
            // A checkpoint may list a default as found on adoption, from before that default was known to be one.
            if (kept.reason() != Kept.Reason.FOUND
                    || !DerivedDefaults.isDefault(
                            carry.values, kept.path(), kept.path().get(carry.values))) {
                places.add(kept.path());
            }
        }
        if (!state.drift().isEmpty() && state.isHeld(context)) {
            state.drift().stream().filter(drift -> !drift.reorder()).forEach(drift -> places.add(drift.path()));
        }
        if (context.autoscaler() != null) {
            places.add(Fields.REPLICAS);
        }
        return places;
    }

    private static Merge.Party partyOf(String manager, Managers managers) {
        if (manager.equals(Managers.SELF)) {
            return Merge.Party.SELF;
        }
        return managers.roleOf(manager) == Managers.Role.OPERATOR && !managers.givesWay(manager)
                ? Merge.Party.OPERATOR
                : Merge.Party.OTHER;
    }
}
