package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.diff.JsonPatch;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.controller.plan.write.BlankFields;
import dev.roundtrip.controller.plan.write.DefaultIngressClass;
import dev.roundtrip.controller.plan.write.DerivedDefaults;
import dev.roundtrip.controller.plan.write.DuplicateItems;
import dev.roundtrip.controller.plan.write.RejectedFields;
import dev.roundtrip.controller.plan.write.ThreeWayMerge;
import dev.roundtrip.controller.plan.write.ThreeWayMerge.Party;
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
public record UpdatePlan(ObjectNode body, Optional<ArrayNode> patch, String stuck) {
    /**
     * If a {@link ObjectPlanner#managedFieldsPatch} is due, the patch includes it, so that a dry run shows what the real write will do.
     *
     * @param sync the GitSync that the object is marked with
     * @param objections what the server had against earlier tries
     * @param defaultClass the {@link DefaultIngressClass} that is due, or {@link Json#ABSENT}
     */
    public static UpdatePlan of(
            ObjectState state,
            Manifest target,
            ObjectNode live,
            PlanContext context,
            String sync,
            RejectedFields objections,
            JsonNode defaultClass) {
        boolean custom = CloudKinds.isCustom(target.key());
        KeptFieldMerge merge = new KeptFieldMerge(state, target, context);
        ObjectNode body = ApplyBody.of(state, merge, live, context);
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(MetadataKeys.SYNC, sync);
        if (!custom) {
            BlankFields.dropFromKeys(body);
        }
        Optional<ObjectNode> handedOver = ManagedFieldsPatch.outcome(state, live, context.managers());
        ThreeWayMerge.Result merged = ThreeWayMerge.of(new ThreeWayMerge.Input(
                merge.previous,
                state.applied(),
                body,
                handedOver.orElse(live),
                leftAlone(state, merge, context),
                merge.orphaned.stream().map(KeptField::path).toList(),
                custom,
                manager -> partyOf(manager, context.managers()),
                objections));
        boolean needsPatch = merged.needsPatch()
                || (merged.removes() && handedOver.isPresent())
                || DuplicateItems.preventApply(body);
        if (!defaultClass.isMissingNode()
                && !DefaultIngressClass.PATH.get(merged.wanted()).isString()) {
            DefaultIngressClass.PATH.set(merged.wanted(), defaultClass);
            needsPatch = true;
        }
        return new UpdatePlan(
                body,
                needsPatch ? Optional.of(JsonPatch.between(live, merged.wanted())) : Optional.empty(),
                DerivedDefaults.staysHeadless(body, merged.wanted(), live) ? "spec.clusterIP" : "");
    }

    /** The places that {@link ApplyBody} may leave out although they are to stay. */
    private static List<FieldPath> leftAlone(ObjectState state, KeptFieldMerge merge, PlanContext context) {
        List<FieldPath> places = new ArrayList<>();
        for (KeptField kept : merge.editor.kept) {
            // A checkpoint may list a default as found on adoption, from before that default was known to be one.
            if (!kept.is(KeptField.Reason.FOUND)
                    || !DerivedDefaults.isDefault(
                            merge.values, kept.path(), kept.path().get(merge.values))) {
                places.add(kept.path());
            }
        }
        if (!state.drift().isEmpty() && state.isHeld(context)) {
            state.drift().stream().filter(drift -> !drift.reorder()).forEach(drift -> places.add(drift.path()));
        }
        if (context.autoscaler() != null) {
            places.add(SpecialFields.REPLICAS);
        }
        return places;
    }

    private static Party partyOf(String manager, FieldManagers managers) {
        if (manager.equals(FieldManagers.SELF)) {
            return Party.SELF;
        }
        return managers.roleOf(manager) == FieldManagers.Role.OPERATOR && !managers.yieldsToGit(manager)
                ? Party.OPERATOR
                : Party.OTHER;
    }
}
