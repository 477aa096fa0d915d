package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened in the cluster. It becomes one commit, unless it changes no file or is folded into another.
 *
 * @param sourceRevision the source commit in force, or empty
 * @param sourceSubject for a deploy, that commit's subject. For an operator, the fight that the change is part of, if
 *     any
 * @param objects the objects that it changed, as they are afterwards
 * @param removed objects to remove from the record
 * @param summary the new summary, or null to leave it as it is
 * @param credit present for a deploy by Roundtrip
 */
public record Observation(
        Cause cause,
        Actor author,
        String sourceRevision,
        String sourceSubject,
        List<ObjectRecord> objects,
        List<ObjectKey> removed,
        List<FieldEdit> edits,
        @Nullable FolderSummary summary,
        Optional<DeployCredit> credit) {

    public Observation {
        objects = List.copyOf(objects);
        removed = List.copyOf(removed);
        edits = List.copyOf(edits);
    }
}
