package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A reclaim of one object's kept fields, which can be cancelled if the API server rejects Git's values. */
public record Reclaim(ObjectState before, ObjectState after) {
    /** @param path {@link FieldPath#ROOT} for every field for which Git has a value */
    public static Reclaim of(ObjectState state, FieldPath path) {
        return new Reclaim(state, ObjectPlanner.reclaim(state, path.length() == 0 ? null : path));
    }

    /** The fields that are no longer kept. */
    public List<KeptField> fields() {
        Set<FieldPath> stillKept = after.kept().stream().map(KeptField::path).collect(Collectors.toSet());
        return before.keptWhere(field -> !stillKept.contains(field.path()));
    }

    /** The reclaimed fields that do not have Git's value yet. */
    public List<KeptField> outstanding(ObjectState now) {
        Set<FieldPath> drifted = now.drift().stream().map(Drift::path).collect(Collectors.toSet());
        return fields().stream().filter(field -> drifted.contains(field.path())).toList();
    }

    /** Keeps the outstanding fields again, so that they are not overwritten long after the reclaim has failed. */
    public ObjectState cancelled(ObjectState now) {
        List<KeptField> outstanding = outstanding(now);
        Set<FieldPath> paths = outstanding.stream().map(KeptField::path).collect(Collectors.toSet());
        // Reclaiming a field replaced the drift of manual edits inside it, which must still be undone.
        JsonNode seen = now.seen().tree();
        PathList<FieldPath> around = PathList.of(paths);
        Stream<Drift> replacedEdits = before.drift().stream().filter(edit -> around.covers(edit.path(), seen));
        return now.with(
                Stream.concat(now.kept().stream(), outstanding.stream()).toList(),
                Stream.concat(replacedEdits, now.drift().stream().filter(drift -> !paths.contains(drift.path())))
                        .toList());
    }
}
