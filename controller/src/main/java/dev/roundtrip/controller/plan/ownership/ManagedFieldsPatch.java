package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.JsonPatch;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.FieldManagers.Role;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.KeptField.Reason;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Rewrites managedFields so that later applies do what Git means. An apply removes only what the apply entry alone
 * owns, so that entry must succeed an adopted object's deployer, and must absorb the update entry that an undo leaves.
 */
public final class ManagedFieldsPatch {
    private record Entry(ObjectNode header, FieldSet fields) {
        FieldOwner owner() {
            return FieldOwner.of(header);
        }

        boolean isMain() {
            return Json.text(header, "subresource").isEmpty();
        }
    }

    private static final FieldOwner RESTORE = new FieldOwner(FieldManagers.RESTORE, true);

    private final ObjectState state;
    private final ObjectNode live;
    private final FieldManagers managers;
    private final JsonNode declared;
    private final ManagedFields managedFields;
    private final PathList<KeptField> keptFields;
    private final List<Entry> entries = new ArrayList<>();

    private ManagedFieldsPatch(ObjectState state, ObjectNode live, FieldManagers managers) {
        this.state = state;
        this.live = live;
        this.managers = managers;
        this.declared = state.declared().tree();
        this.managedFields = new ManagedFields(live);
        this.keptFields = PathList.of(state.kept(), KeptField::path);
        for (JsonNode entry : live.path("metadata").path("managedFields")) {
            entries.add(new Entry((ObjectNode) entry.deepCopy(), new FieldSet(entry.path("fieldsV1"))));
        }
    }

    /** The managedFields patch that must precede an apply. Few objects ever need one. */
    static Optional<ArrayNode> before(ObjectState state, ObjectNode live, FieldManagers managers) {
        return outcome(state, live, managers).map(wanted -> JsonPatch.between(live, wanted));
    }

    /** The object as {@link #before} would leave it. */
    static Optional<ObjectNode> outcome(ObjectState state, ObjectNode live, FieldManagers managers) {
        boolean due = !state.applied()
                || !ownedForOthers(state, live).isEmpty()
                || ObjectMeta.managedFields(live)
                        .anyMatch(entry -> isUndo(FieldOwner.of(entry)) && !entry.has("subresource"));
        return due ? new ManagedFieldsPatch(state, live, managers).run() : Optional.empty();
    }

    /**
     * Passes restored fields to a manager of their own. Were they Roundtrip's, a GitSync that later adopts the object
     * would take them for dropped from Git, and remove them. Were they their operator's, its next apply might.
     */
    public static Optional<ArrayNode> afterRestore(ObjectState state, ObjectNode live, FieldManagers managers) {
        ManagedFieldsPatch handover = new ManagedFieldsPatch(state, live, managers);
        boolean changed = false;
        for (KeptField kept : ownedOnlyBySelf(state.kept(), state, live)) {
            changed |= handover.transfer(handover.applyEntryOf(FieldManagers.SELF), kept.path(), RESTORE);
        }
        return changed ? Optional.of(JsonPatch.between(live, handover.rewrite())) : Optional.empty();
    }

    /**
     * The kept places that Roundtrip holds for somebody else, as it does after creating the object again. An
     * atomic value that Git declares too is not among them: each deploy that merges into it takes it anyway.
     */
    private static List<KeptField> ownedForOthers(ObjectState state, JsonNode live) {
        return ownedOnlyBySelf(
                state.kept().stream().filter(ManagedFieldsPatch::isOthers).toList(), state, live);
    }

    /** Whether managedFields must say whose the field is. The other kinds of kept field are known by their place. */
    private static boolean isOthers(KeptField kept) {
        return kept.applies()
                || Set.of(Reason.OPERATOR, Reason.SAFEGUARD, Reason.FOUND).contains(kept.reason());
    }

    private static List<KeptField> ownedOnlyBySelf(List<KeptField> places, ObjectState state, JsonNode live) {
        if (places.isEmpty()) {
            return places;
        }
        ManagedFields managedFields = new ManagedFields(live);
        JsonNode declared = state.declared().tree();
        return places.stream()
                .filter(kept ->
                        managedFields.owners(kept.path()).equals(List.of(new FieldOwner(FieldManagers.SELF, true))))
                .filter(kept -> managedFields
                        .atomicAround(kept.path())
                        .filter(atomic -> atomic.existsIn(declared))
                        .isEmpty())
                .toList();
    }

    private static boolean isUndo(FieldOwner owner) {
        return owner.isSelf() && !owner.applies();
    }

    private Optional<ObjectNode> run() {
        boolean changed = false;
        for (Entry entry : List.copyOf(entries)) {
            if (entry.isMain() && isUndo(entry.owner())) {
                absorbUndo(entry);
                changed = true;
            } else if (entry.isMain() && !state.applied()) {
                changed |= takeOver(entry);
            }
        }
        for (KeptField kept : ownedForOthers(state, live)) {
            changed |= returnToManager(applyEntryOf(FieldManagers.SELF), kept);
        }
        return changed ? Optional.of(rewrite()) : Optional.empty();
    }

    private ObjectNode rewrite() {
        ArrayNode rewritten = Json.array();
        entries.stream()
                .filter(entry -> !entry.fields().isEmpty())
                .forEach(entry -> rewritten.add(
                        entry.header().set("fieldsV1", entry.fields().toJson())));
        if (rewritten.isEmpty()) {
            // The server ignores an empty list, and takes one empty entry to mean none.
            rewritten.addObject();
        }
        ObjectNode wanted = live.deepCopy();
        wanted.withObjectProperty("metadata").set("managedFields", rewritten);
        return wanted;
    }

    private void absorbUndo(Entry undo) {
        state.kept().stream()
                .filter(ManagedFieldsPatch::isOthers)
                .forEach(kept -> returnToManager(undo.fields(), kept));
        undo.fields().moveTo(applyEntryOf(FieldManagers.SELF), path -> isDeclared(path) || isKept(path));
        entries.remove(undo);
    }

    /**
     * Without its field, an operator's next unforced apply would conflict with Roundtrip. And if the checkpoint is lost,
     * managedFields is all that tells a kept value from one that Git has since changed.
     */
    private boolean returnToManager(FieldSet from, KeptField kept) {
        boolean named = !Set.of(FieldManagers.UNKNOWN, FieldManagers.SELF).contains(kept.manager());
        return transfer(from, kept.path(), named ? new FieldOwner(kept.manager(), kept.applies()) : RESTORE);
    }

    private boolean transfer(FieldSet from, FieldPath place, FieldOwner to) {
        FieldPath held = managedFields.atomicAround(place).orElse(place);
        return from.moveTo(entryOf(to), held, live);
    }

    private boolean takeOver(Entry entry) {
        FieldOwner owner = entry.owner();
        boolean declarer = managers.appliesManifests(owner);
        Role role = managers.roleOf(owner.manager());
        if (!declarer && role != Role.MANUAL && role != Role.NOBODY) {
            return false;
        }
        // The fields have the names of the entry's API version, so a new entry of Roundtrip's takes that version.
        return entry.fields()
                .moveTo(
                        entryOf(new FieldOwner(FieldManagers.SELF, true), declarer ? entry.header() : live),
                        path -> !isKept(path) && (isDeclared(path) || (declarer && !leadsToKept(path))));
    }

    private boolean isDeclared(FieldPath path) {
        return path.existsIn(declared);
    }

    private boolean isKept(FieldPath path) {
        return keptFields.covers(path, live);
    }

    private boolean leadsToKept(FieldPath path) {
        return !keptFields.within(path, live).isEmpty();
    }

    private FieldSet applyEntryOf(String manager) {
        return entryOf(new FieldOwner(manager, true));
    }

    private FieldSet entryOf(FieldOwner wanted) {
        return entryOf(wanted, live);
    }

    /** @param versioned gives its API version to an entry that has to be made */
    private FieldSet entryOf(FieldOwner wanted, JsonNode versioned) {
        for (Entry entry : entries) {
            if (entry.isMain() && entry.owner().equals(wanted)) {
                return entry.fields();
            }
        }
        ObjectNode header = Json.object()
                .put("manager", wanted.manager())
                .put("operation", wanted.applies() ? "Apply" : "Update")
                .put("apiVersion", Json.text(versioned, "apiVersion"))
                .put("fieldsType", "FieldsV1");
        entries.add(new Entry(header, new FieldSet(Json.ABSENT)));
        return entries.getLast().fields();
    }
}
