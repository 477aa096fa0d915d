package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What is remembered of one object.
 *
 * @param declared the manifest that the object is held to
 * @param seen its {@code ObjectContent} when last seen
 * @param drift oldest first
 * @param applied false until Roundtrip has written {@code declared}, as in Observe mode or before an adoption
 */
public record ObjectState(
        String uid, Manifest declared, Manifest seen, List<KeptField> kept, List<Drift> drift, boolean applied) {
    public ObjectState {
        kept = kept.stream().sorted(Comparator.comparing(KeptField::path)).toList();
        drift = List.copyOf(drift);
    }

    public ObjectKey key() {
        return declared.key();
    }

    /** What the object would hold with its drift undone. */
    public ObjectNode expected() {
        return undone(seen.tree());
    }

    /** The other deployer that has written to this object, if one has. */
    public Optional<String> otherDeployer() {
        return kept.stream()
                .filter(each -> each.is(KeptField.Reason.RIVAL))
                .map(KeptField::manager)
                .findFirst();
    }

    /** Whether applying {@code target} would tell the server nothing new. */
    public boolean isAt(Manifest target) {
        return applied && declared.equals(target);
    }

    /** Whether it comes from a restored checkpoint, and has yet to be compared with the object. */
    public boolean isRestored() {
        return uid.isEmpty();
    }

    /** Whether an earlier checkpoint could tell more about a kept field. */
    public boolean hasUncertainFields() {
        return kept.stream().anyMatch(KeptField::isUncertain);
    }

    /** Whether no field is kept or adrift. */
    public boolean matchesGit() {
        return kept.isEmpty() && drift.isEmpty();
    }

    public boolean isHeld(PlanContext context) {
        return isHeld(context.holds(), context.now());
    }

    public boolean isHeld(KnownHolds holds, Instant now) {
        return ObjectHold.isActive(this, holds, now);
    }

    public ObjectNode undone(ObjectNode object) {
        if (!drift.isEmpty()) {
            JsonNode git = declared.tree();
            drift.reversed().forEach(each -> each.undo(object, git));
        }
        return object;
    }

    public ObjectState with(List<KeptField> newKept, List<Drift> newDrift) {
        return new ObjectState(uid, declared, seen, newKept, newDrift, applied);
    }
}
