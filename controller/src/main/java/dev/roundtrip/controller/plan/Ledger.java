package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** An object's kept fields and drift while they are being revised. No kept path lies below another. */
final class Ledger {
    final List<Kept> kept;
    final List<Drift> drift;

    private final JsonNode declared;
    private final JsonNode[] objects;

    /** @param objects versions of the object, by which two names of one list item are told to be the same */
    Ledger(ObjectState state, JsonNode declared, JsonNode... objects) {
        this.kept = new ArrayList<>(state.kept());
        this.drift = new ArrayList<>(state.drift());
        this.declared = declared;
        this.objects = objects.clone();
    }

    /** The value at {@code path} stands, so whatever was to be undone there is not. */
    void accept(Change change) {
        drift.removeIf(each -> change.reorder()
                ? each.reorder() && isSame(each.path(), change.path())
                : change.path().covers(each.path(), objects));
    }

    /** The same, except that an earlier edit which merely rides along in a list of plain values is still undone. */
    void acceptOnly(Change change) {
        List<Drift> riding = drift.stream()
                .filter(each -> !each.reorder() && !change.reorder() && isSame(each.path(), change.path()))
                .toList();
        accept(change);
        for (Drift edit : riding) {
            JsonNode without = edit.expected().isMissingNode() ? Json.array() : edit.expected();
            ListMerge.merge(change.before(), change.after(), without)
                    .filter(list -> !list.isEmpty())
                    .ifPresent(list -> drift.add(new Drift(edit.path(), edit.manager(), list)));
        }
    }

    void keep(Kept field) {
        Kept around = kept.stream()
                .filter(each -> each.path().covers(field.path(), objects))
                .findFirst()
                .orElse(null);
        if (around == null) {
            forget(field.path());
            kept.add(field);
        } else if (isSame(around.path(), field.path())) {
            // A conflict outlasts the operator's next write: Git has still not had its way.
            kept.remove(around);
            boolean open = around.conflict() && field.reason() == Kept.Reason.OPERATOR;
            kept.add(open ? field.agreeing(around.gitValue()).conflicting() : field);
        }
    }

    void forget(FieldPath path) {
        kept.removeIf(each -> path.covers(each.path(), objects));
    }

    /** Drift that is already on record keeps its expected value, which is the last one that was right. */
    void add(Drift found) {
        for (int i = 0; i < drift.size(); i++) {
            Drift known = drift.get(i);
            if (known.reorder() == found.reorder() && isSame(known.path(), found.path())) {
                drift.set(
                        i,
                        new Drift(known.path(), found.manager(), known.expected(), known.position(), known.reorder()));
                return;
            }
            if (!known.reorder() && known.path().covers(found.path(), objects)) {
                return;
            }
        }
        drift.add(found);
    }

    /** Ends keeping, and marks the field to be set to Git's value, or removed if Git has none. */
    void giveBack(FieldPath path, String manager) {
        forget(path);
        drift.removeIf(each -> path.covers(each.path(), objects));
        drift.addFirst(Drift.toGit(path, manager, declared));
    }

    boolean isKept(FieldPath path) {
        return kept.stream().anyMatch(each -> each.path().covers(path, objects));
    }

    private boolean isSame(FieldPath one, FieldPath other) {
        return one.length() == other.length() && one.covers(other, objects);
    }
}
