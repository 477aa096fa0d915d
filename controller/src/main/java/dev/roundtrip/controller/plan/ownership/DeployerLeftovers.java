package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.BuiltInDefaults;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.KnownManagers;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Classifies the fields that another deployer set and Git does not declare. Adoption removes all of them. */
final class DeployerLeftovers {
    private final JsonNode declared;
    private final JsonNode live;
    private final ManagedFields managedFields;
    private final FieldManagers managers;
    private @Nullable JsonNode lastApplied;

    DeployerLeftovers(JsonNode declared, JsonNode live, ManagedFields managedFields, FieldManagers managers) {
        this.declared = declared;
        this.live = live;
        this.managedFields = managedFields;
        this.managers = managers;
    }

    /** @param which {@link #isDifference} or {@link #isBookkeeping} */
    static Stream<FieldPath> find(
            JsonNode declared, JsonNode live, PlanContext context, BiPredicate<DeployerLeftovers, JsonChange> which) {
        DeployerLeftovers leftovers =
                new DeployerLeftovers(declared, live, new ManagedFields(live), context.managers());
        return Differ.diff(declared, ObjectContent.of(live)).stream()
                .filter(change -> which.test(leftovers, change))
                .map(JsonChange::path);
    }

    /** Whether removing it changes the app. Bookkeeping does not, nor does a default that the API server sets again. */
    boolean isDifference(JsonChange change) {
        return isLeftover(change)
                && !BuiltInDefaults.isDefault(live, change.path(), change.after())
                && !BuiltInDefaults.isAllocated(ObjectKey.of(live), change.path(), change.after())
                && !isUnderOldName(change)
                && !isBookkeeping(change)
                && wasInManifest(change.path());
    }

    /** Whether it is a label or an annotation by which the deployer recognises the object. */
    boolean isBookkeeping(JsonChange change) {
        FieldPath path = change.path();
        return path.length() == 3
                && (SpecialFields.LABELS.covers(path) || SpecialFields.ANNOTATIONS.covers(path))
                && isLeftover(change)
                && managedFields.owners(path).stream()
                        .anyMatch(owner -> KnownManagers.isBookkeeping(path.lastField(), owner.manager()));
    }

    /** The API server fills in {@code serviceAccountName} from {@code serviceAccount}. */
    private boolean isUnderOldName(JsonChange change) {
        return change.path().lastField().equals("serviceAccountName")
                && Json.same(
                        change.after(),
                        change.path().parent().field("serviceAccount").get(declared));
    }

    private boolean isLeftover(JsonChange change) {
        List<FieldOwner> owners = change.isAddition() ? managedFields.owners(change.path()) : List.of();
        return !owners.isEmpty() && owners.stream().allMatch(managers::appliesManifests);
    }

    /**
     * A client-side apply owns the defaults too, but its annotation shows what the manifest had. Inside an atomic value
     * of a custom resource any field could be a default, but a whole list item never is.
     */
    private boolean wasInManifest(FieldPath path) {
        if (managedFields.owners(path).stream().noneMatch(FieldOwner::applies)
                && lastApplied().has("kind")) {
            return path.existsIn(lastApplied());
        }
        return !CloudKinds.isCustom(ObjectKey.of(live))
                || managedFields.atomicAround(path).isEmpty()
                || !(path.steps().getLast() instanceof Step.Field);
    }

    private JsonNode lastApplied() {
        if (lastApplied == null) {
            try {
                lastApplied = Json.parseUntrusted(ObjectMeta.annotation(live, ObjectContent.LAST_APPLIED));
            } catch (JacksonException _) {
                lastApplied = Json.ABSENT;
            }
        }
        return lastApplied;
    }
}
