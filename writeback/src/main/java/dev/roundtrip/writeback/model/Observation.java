package dev.roundtrip.writeback.model;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened in the cluster, which becomes one commit unless it changes no file or folds into another.
 *
 * @param author for a deploy the source commit's author, otherwise a field manager
 * @param sourceRevision the source commit in force, or the empty string
 * @param sourceSubject for a deploy that commit's subject; for an operator the fight that its change is part of, if any
 * @param objects the objects that it touched, as they are afterwards
 * @param removed objects that leave the record altogether
 * @param summary the summary afterwards, or null to leave it as it is
 * @param credit what more there is to say of a deploy by Roundtrip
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

    public Observation(
            Cause cause,
            Actor author,
            String sourceRevision,
            String sourceSubject,
            List<ObjectRecord> objects,
            List<ObjectKey> removed,
            List<FieldEdit> edits,
            @Nullable FolderSummary summary) {
        this(cause, author, sourceRevision, sourceSubject, objects, removed, edits, summary, Optional.empty());
    }
}
