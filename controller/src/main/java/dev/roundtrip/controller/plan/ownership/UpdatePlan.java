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
 * @param body the body of the server-side apply
 * @param patch a JSON patch, if an apply would not give the same result as a first deploy of the manifest
 * @param stuck a field that no update can set to what a first deploy would give it, or the empty string
 */
public record UpdatePlan(ObjectNode body, Optional<ArrayNode> patch, String stuck) {
    /**
     * The patch includes any needed change of managedFields, so that a dry run shows what the real write will do.
     *
     * @param sync the GitSync that the object is annotated with
     * @param rejected what the API server rejected in earlier tries
     * @param defaultClass the {@link DefaultIngressClass} to set, or {@link Json#ABSENT}
     */
    public static UpdatePlan of(
            ObjectState state,
            Manifest target,
            ObjectNode live,
            PlanContext context,
            String sync,
            RejectedFields rejected,
            JsonNode defaultClass) {
        boolean custom = CloudKinds.isCustom(target.key());
        KeptFieldMerge merge = new KeptFieldMerge(state, target, context);
        ObjectNode body = ApplyBody.of(state, merge, live, context);
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(MetadataKeys.SYNC, sync);
        if (!custom) {
            BlankFields.dropFromKeys(body);
        }
        Optional<ObjectNode> afterPatch = ManagedFieldsPatch.outcome(state, live, context.managers());
        ThreeWayMerge.Result merged = ThreeWayMerge.of(new ThreeWayMerge.Input(
                merge.previous,
                state.applied(),
                body,
                afterPatch.orElse(live),
                leftAlone(state, merge, context),
                merge.orphaned.stream().map(KeptField::path).toList(),
                custom,
                manager -> partyOf(manager, context.managers()),
                rejected));
        boolean needsPatch = merged.needsPatch()
                || (merged.removes() && afterPatch.isPresent())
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

    /** The paths that must stay although {@link ApplyBody} may leave them out. */
    private static List<FieldPath> leftAlone(ObjectState state, KeptFieldMerge merge, PlanContext context) {
        List<FieldPath> places = new ArrayList<>();
        for (KeptField kept : merge.editor.kept) {
            // An older checkpoint may keep a default that was not recognised as one at the time.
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
