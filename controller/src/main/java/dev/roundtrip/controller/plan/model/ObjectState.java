package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What Roundtrip remembers about one object.
 *
 * @param declared the manifest from Git that the object should match
 * @param seen the object's content when it was last seen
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

    /** The object's content with its drift undone. */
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

    /** Whether {@code target} has already been applied. */
    public boolean isAt(Manifest target) {
        return applied && declared.equals(target);
    }

    /** Whether this comes from a restored checkpoint, and has not been compared with the live object yet. */
    public boolean isRestored() {
        return uid.isEmpty();
    }

    /** Whether an earlier checkpoint could tell more about a kept field. */
    public boolean hasUncertainFields() {
        return kept.stream().anyMatch(KeptField::isUncertain);
    }

    public boolean matchesGit() {
        return kept.isEmpty() && drift.isEmpty();
    }

    public boolean isHeld(PlanContext context) {
        return isHeld(context.holds(), context.now());
    }

    public boolean isHeld(KnownHolds holds, Instant now) {
        return Stream.of(holds.all(), ObjectHold.until(this))
                .flatMap(Optional::stream)
                .anyMatch(now::isBefore);
    }

    public ObjectNode undone(ObjectNode object) {
        if (!drift.isEmpty()) {
            JsonNode git = declared.tree();
            drift.reversed().forEach(each -> each.undo(object, git));
        }
        return object;
    }

    public List<KeptField> keptWhere(Predicate<KeptField> which) {
        return kept.stream().filter(which).toList();
    }

    public List<Drift> driftWhere(Predicate<Drift> which) {
        return drift.stream().filter(which).toList();
    }

    public ObjectState with(List<KeptField> newKept, List<Drift> newDrift) {
        return new ObjectState(uid, declared, seen, newKept, newDrift, applied);
    }
}
