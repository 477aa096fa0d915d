package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.ListMerge;
import dev.roundtrip.controller.plan.model.Drift;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** An object's kept fields and drift while they are being revised. No kept path lies below another. */
public final class StateEditor {
    public final PathList<KeptField> kept;
    public final PathList<Drift> drift;

    private final ObjectState state;
    private final JsonNode declared;
    private final JsonNode[] objects;

    /** @param objects versions of the object, by which two names of one list item are told to be the same */
    public StateEditor(ObjectState state, JsonNode declared, JsonNode... objects) {
        this.kept = PathList.of(state.kept(), KeptField::path);
        this.drift = PathList.of(state.drift(), Drift::path);
        this.state = state;
        this.declared = declared;
        this.objects = objects.clone();
    }

    /** The value at {@code path} stands, so whatever was to be undone there is not. */
    void accept(JsonChange change) {
        List<Drift> ended = change.reorder() ? driftAt(change.path(), true) : drift.within(change.path(), objects);
        ended.forEach(drift::remove);
    }

    /** The same, except that an earlier edit which merely rides along in a list of plain values is still undone. */
    void acceptOnly(JsonChange change) {
        List<Drift> riding = change.reorder() ? List.of() : driftAt(change.path(), false);
        accept(change);
        for (Drift edit : riding) {
            JsonNode without = edit.expected().isMissingNode() ? Json.array() : edit.expected();
            ListMerge.merge(change.before(), change.after(), without)
                    .filter(list -> !list.isEmpty())
                    .ifPresent(list -> drift.add(new Drift(edit.path(), edit.manager(), list)));
        }
    }

    public void keep(KeptField field) {
        KeptField around =
                kept.covering(field.path(), objects).stream().findFirst().orElse(null);
        if (around == null) {
            forget(field.path());
            kept.add(field);
        } else if (isSame(around.path(), field.path())) {
            // A conflict outlasts the operator's next write: Git has still not had its way.
            kept.remove(around);
            boolean open = around.conflict() && field.is(KeptField.Reason.OPERATOR);
            kept.add(open ? field.agreeing(around.gitValue()).conflicting() : field);
        }
    }

    void forget(FieldPath path) {
        kept.within(path, objects).forEach(kept::remove);
    }

    /** Drift that is already on record keeps its expected value, which is the last one that was right. */
    void add(Drift found) {
        for (Drift known : drift.covering(found.path(), objects)) {
            if (known.reorder() == found.reorder() && isSame(known.path(), found.path())) {
                drift.replace(
                        known,
                        new Drift(known.path(), found.manager(), known.expected(), known.position(), known.reorder()));
                return;
            }
            if (!known.reorder()) {
                return;
            }
        }
        drift.add(found);
    }

    /** Ends keeping, and marks the field to be set to Git's value, or removed if Git has none. */
    void revertToGit(FieldPath path, String manager) {
        forget(path);
        drift.within(path, objects).forEach(drift::remove);
        drift.addFirst(Drift.toGit(path, manager, declared));
    }

    /** The state that editing began with, with the edited kept fields and drift. */
    public ObjectState result() {
        return state.with(kept, drift);
    }

    public boolean isKept(FieldPath path) {
        return kept.covers(path, objects);
    }

    private List<Drift> driftAt(FieldPath path, boolean reorder) {
        return drift.covering(path, objects).stream()
                .filter(each -> each.reorder() == reorder && each.path().length() == path.length())
                .toList();
    }

    private boolean isSame(FieldPath one, FieldPath other) {
        return one.length() == other.length() && one.covers(other, objects);
    }
}
