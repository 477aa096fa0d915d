package dev.roundtrip.controller.plan;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Judges what another deployer put on an object and Git does not declare. Adoption removes all of it. */
final class Leftovers {

    private final JsonNode declared;
    private final JsonNode live;
    private final Ownership ownership;
    private final Managers managers;
    private @Nullable JsonNode lastApplied;

    Leftovers(JsonNode declared, JsonNode live, Ownership ownership, Managers managers) {
        this.declared = declared;
        this.live = live;
        this.ownership = ownership;
        this.managers = managers;
    }

    /** Whether losing it changes the app. It does not if it is bookkeeping, or a default that the server sets again. */
    boolean isDifference(Change change) {
        return isLeftover(change)
                && !Defaults.isDefault(live, change.path(), change.after())
                && !Defaults.isAllocated(ObjectKey.of(live), change.path(), change.after())
                && !isUnderOldName(change)
                && !isBookkeeping(change)
                && wasInManifest(change.path());
    }

    /** Whether it is a label or an annotation by which the deployer recognises the object. */
    boolean isBookkeeping(Change change) {
        FieldPath path = change.path();
        return path.length() == 3
                && (Fields.LABELS.covers(path) || Fields.ANNOTATIONS.covers(path))
                && isLeftover(change)
                && ownership.owners(path).stream()
                        .anyMatch(owner -> ManagerTable.isBookkeeping(path.lastField(), owner.manager()));
    }

    /** The server fills in {@code serviceAccountName} from {@code serviceAccount}. */
    private boolean isUnderOldName(Change change) {
        return change.path().lastField().equals("serviceAccountName")
                && Json.same(
                        change.after(),
                        change.path().parent().field("serviceAccount").get(declared));
    }

    private boolean isLeftover(Change change) {
        List<Owner> owners = change.isAddition() ? ownership.owners(change.path()) : List.of();
        return !owners.isEmpty() && owners.stream().allMatch(managers::isDeclarer);
    }

    /**
     * A client-side apply owns the server's defaults too, but leaves its manifest in an annotation. Inside an atomic
     * value of a custom resource nothing tells a field from a default, but a whole list item is never one.
     */
    private boolean wasInManifest(FieldPath path) {
        if (ownership.owners(path).stream().noneMatch(Owner::applies)
                && lastApplied().has("kind")) {
            return !path.get(lastApplied()).isMissingNode();
        }
        return !CloudKinds.isCustom(ObjectKey.of(live))
                || ownership.atomicAround(path).isEmpty()
                || !(path.steps().getLast() instanceof Step.Field);
    }

    private JsonNode lastApplied() {
        if (lastApplied == null) {
            try {
                lastApplied = Json.parseUntrusted(Json.text(live, "metadata", "annotations", Content.LAST_APPLIED));
            } catch (JacksonException _) {
                lastApplied = Json.ABSENT;
            }
        }
        return lastApplied;
    }
}
