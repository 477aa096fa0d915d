package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Set;

/**
 * A dropped object, with what is known about deleting it.
 *
 * @param own its verdict regardless of other objects and of approval
 * @param weight how many objects it counts as in a prune: one, or many for a nested GitSync
 * @param inBaseline whether it is among the objects that the prune is measured against
 */
public record PruneCandidate(
        ObjectKey key,
        PruneVerdict own,
        ApprovalLevel clearance,
        int weight,
        boolean inBaseline,
        Set<ObjectKey> needs,
        Set<ObjectKey> provides) {}
