package dev.roundtrip.controller.plan;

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
final class Handover {
    private record Entry(ObjectNode header, FieldSet fields) {
        Owner owner() {
            return Owner.of(header);
        }

        boolean isMain() {
            return Json.text(header, "subresource").isEmpty();
        }
    }

    private static final Owner RESTORE = new Owner(Restoration.MANAGER, true);

    private final ObjectState state;
    private final ObjectNode live;
    private final Managers managers;
    private final JsonNode declared;
    private final Ownership ownership;
    private final PathList<Kept> keptFields;
    private final List<Entry> entries = new ArrayList<>();

    private Handover(ObjectState state, ObjectNode live, Managers managers) {
        this.state = state;
        this.live = live;
        this.managers = managers;
        this.declared = state.declared().tree();
        this.ownership = new Ownership(live);
        this.keptFields = PathList.of(state.kept(), Kept::path);
        for (JsonNode entry : live.path("metadata").path("managedFields")) {
            entries.add(new Entry((ObjectNode) entry.deepCopy(), new FieldSet(entry.path("fieldsV1"))));
        }
    }

    /** The managedFields patch that must precede an apply. Few objects ever need one. */
    static Optional<ArrayNode> before(ObjectState state, ObjectNode live, Managers managers) {
        return outcome(state, live, managers).map(wanted -> JsonPatch.between(live, wanted));
    }

    /** The object as {@link #before} would leave it. */
    static Optional<ObjectNode> outcome(ObjectState state, ObjectNode live, Managers managers) {
        boolean due = !state.applied()
                || !borrowed(state, live).isEmpty()
                || live.path("metadata")
                        .path("managedFields")
                        .valueStream()
                        .anyMatch(entry -> isUndo(Owner.of(entry)) && !entry.has("subresource"));
        return due ? new Handover(state, live, managers).run() : Optional.empty();
    }

    /**
     * Passes restored fields to a manager of their own. Were they Roundtrip's, a GitSync that later adopts the object
     * would take them for dropped from Git, and remove them. Were they their operator's, its next apply might.
     */
    static Optional<ArrayNode> afterRestore(ObjectState state, ObjectNode live, Managers managers) {
        Handover handover = new Handover(state, live, managers);
        boolean changed = false;
        for (Kept kept : heldAlone(state.kept(), state, live)) {
            changed |= handover.pass(handover.applyEntryOf(Managers.SELF), kept.path(), RESTORE);
        }
        return changed ? Optional.of(JsonPatch.between(live, handover.rewrite())) : Optional.empty();
    }

    /**
     * The kept places that Roundtrip holds for somebody else, as it does after creating the object again. An
     * atomic value that Git declares too is not among them: each deploy that merges into it takes it anyway.
     */
    private static List<Kept> borrowed(ObjectState state, JsonNode live) {
        return heldAlone(state.kept().stream().filter(Handover::isOthers).toList(), state, live);
    }

    /** Whether managedFields must say whose the field is. The other kinds of kept field are known by their place. */
    private static boolean isOthers(Kept kept) {
        return kept.applies()
                || Set.of(Kept.Reason.OPERATOR, Kept.Reason.SAFEGUARD, Kept.Reason.FOUND)
                        .contains(kept.reason());
    }

    private static List<Kept> heldAlone(List<Kept> places, ObjectState state, JsonNode live) {
        if (places.isEmpty()) {
            return places;
        }
        Ownership ownership = new Ownership(live);
        JsonNode declared = state.declared().tree();
        return places.stream()
                .filter(kept -> ownership.owners(kept.path()).equals(List.of(new Owner(Managers.SELF, true))))
                .filter(kept -> ownership
                        .atomicAround(kept.path())
                        .filter(atomic -> !atomic.get(declared).isMissingNode())
                        .isEmpty())
                .toList();
    }

    private static boolean isUndo(Owner owner) {
        return owner.isSelf() && !owner.applies();
    }

    private Optional<ObjectNode> run() {
        boolean changed = false;
        for (Entry entry : List.copyOf(entries)) {
            if (entry.isMain() && isUndo(entry.owner())) {
                absorbUndo(entry);
                changed = true;
            } else if (entry.isMain() && !state.applied()) {
                changed |= succeed(entry);
            }
        }
        for (Kept kept : borrowed(state, live)) {
            changed |= handBack(applyEntryOf(Managers.SELF), kept);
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
        state.kept().stream().filter(Handover::isOthers).forEach(kept -> handBack(undo.fields(), kept));
        undo.fields().moveTo(applyEntryOf(Managers.SELF), path -> isDeclared(path) || isKept(path));
        entries.remove(undo);
    }

    /**
     * Without its field, an operator's next unforced apply would conflict with Roundtrip. And if the checkpoint is lost,
     * managedFields is all that tells a kept value from one that Git has since changed.
     */
    private boolean handBack(FieldSet from, Kept kept) {
        boolean named = !Set.of(Managers.UNKNOWN, Managers.SELF).contains(kept.manager());
        return pass(from, kept.path(), named ? new Owner(kept.manager(), kept.applies()) : RESTORE);
    }

    private boolean pass(FieldSet from, FieldPath place, Owner to) {
        FieldPath held = ownership.atomicAround(place).orElse(place);
        return from.moveTo(entryOf(to), held, live);
    }

    private boolean succeed(Entry entry) {
        Owner owner = entry.owner();
        boolean declarer = managers.isDeclarer(owner);
        Managers.Role role = managers.roleOf(owner.manager());
        if (!declarer && role != Managers.Role.MANUAL && role != Managers.Role.NOBODY) {
            return false;
        }
        // The fields have the names of the entry's API version, so a new entry of Roundtrip's takes that version.
        return entry.fields()
                .moveTo(
                        entryOf(new Owner(Managers.SELF, true), declarer ? entry.header() : live),
                        path -> !isKept(path) && (isDeclared(path) || (declarer && !leadsToKept(path))));
    }

    private boolean isDeclared(FieldPath path) {
        return !path.get(declared).isMissingNode();
    }

    private boolean isKept(FieldPath path) {
        return keptFields.covers(path, live);
    }

    private boolean leadsToKept(FieldPath path) {
        return !keptFields.within(path, live).isEmpty();
    }

    private FieldSet applyEntryOf(String manager) {
        return entryOf(new Owner(manager, true));
    }

    private FieldSet entryOf(Owner wanted) {
        return entryOf(wanted, live);
    }

    /** @param versioned gives its API version to an entry that has to be made */
    private FieldSet entryOf(Owner wanted, JsonNode versioned) {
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
