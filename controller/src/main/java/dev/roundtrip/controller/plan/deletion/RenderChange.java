package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Set;

/**
 * How a render differs from the previous one.
 *
 * @param newCommit whether its commit differs from the applied one
 * @param objects how many objects the previous render declared
 * @param dropped all objects that the GitSync manages and this render lacks
 * @param fresh the dropped objects that the previous render still had
 * @param added the objects that this render has and the previous one lacked
 */
public record RenderChange(
        Approvals.Spec spec,
        boolean newCommit,
        int objects,
        Set<ObjectKey> dropped,
        Set<ObjectKey> fresh,
        Set<ObjectKey> added) {}
