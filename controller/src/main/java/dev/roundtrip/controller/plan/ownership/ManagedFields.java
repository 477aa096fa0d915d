package dev.roundtrip.controller.plan.ownership;

import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.ObjectMeta;
import dev.roundtrip.controller.plan.model.FieldOwner;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.JsonKey;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads a live object's managedFields. They show who owns a field, but not whether it changed. */
final class ManagedFields {
    /** The fields that one entry owns at and below some path. */
    private record OwnedFields(FieldOwner owner, JsonNode fields) {
        boolean isMember() {
            return fields.isEmpty() || fields.has(".");
        }
    }

    private final JsonNode live;
    private final List<OwnedFields> roots;

    /** Caches the parsed keys of each list. */
    private final IdentityHashMap<JsonNode, ListItemFields> lists = new IdentityHashMap<>();

    ManagedFields(JsonNode live) {
        this.live = live;
        this.roots = ObjectMeta.managedFields(live)
                .filter(entry -> !Json.text(entry, "subresource").equals("status"))
                .sorted(Comparator.comparing((JsonNode entry) -> Json.text(entry, "time"))
                        .reversed())
                .map(entry -> new OwnedFields(FieldOwner.of(entry), entry.path("fieldsV1")))
                .toList();
    }

    boolean isTracked() {
        return !roots.isEmpty();
    }

    /** Whether some GitSync has managed the object, or the one that it is a copy of. */
    boolean wasManaged() {
        return !ObjectMeta.gitSync(live).isEmpty() || FieldOwner.includesSelf(live);
    }

    /** Whether the object came from a backup, so that its managedFields name only the tool that restored it. */
    boolean isCopy() {
        return !ObjectMeta.gitSync(live).isEmpty() && !FieldOwner.includesSelf(live);
    }

    /**
     * Whether only the checkpoint could tell an operator's value from Git's at this path. An atomic value has one manager,
     * its last writer, so Roundtrip's merge or undo hides what operators had put in it.
     */
    boolean isUnreliable(FieldPath path) {
        return isCopy() || (wasManaged() && (atomicAround(path).isPresent() || isAtomic(path)));
    }

    /** Whether Roundtrip's last write created the object. The entry's time is set just before creationTimestamp. */
    boolean isCreatedBySelf() {
        String created = Json.text(live, "metadata", "creationTimestamp");
        return !created.isEmpty()
                && ObjectMeta.managedFields(live)
                        .filter(entry -> FieldOwner.of(entry).isSelf() && entry.has("time"))
                        .map(entry -> Duration.between(Instant.parse(Json.text(entry, "time")), Instant.parse(created))
                                .toSeconds())
                        .anyMatch(seconds -> seconds == 0 || seconds == 1);
    }

    /** The owners of a path, or of the atomic value around it. The latest writer comes first. */
    List<FieldOwner> owners(FieldPath path) {
        List<OwnedFields> entries = entriesAt(atomicAround(path).orElse(path));
        List<OwnedFields> members =
                entries.stream().filter(OwnedFields::isMember).toList();
        return (members.isEmpty() ? entries : members)
                .stream().map(OwnedFields::owner).toList();
    }

    /** Who may have made a change. A removal or a reordering has no author, except inside an atomic value. */
    List<FieldOwner> authors(JsonChange change) {
        FieldPath path = change.path();
        if (atomicAround(path).isPresent() || isAtomic(entriesAt(path), change.after())) {
            return owners(path);
        }
        if (change.isRemoval() || change.reorder()) {
            return List.of();
        }
        if (change.after().isArray() && !change.after().isEmpty()) {
            Set<JsonKey> old = change.before().valueStream().map(JsonKey::new).collect(Collectors.toSet());
            return IntStream.range(0, change.after().size())
                    .filter(i -> !old.contains(new JsonKey(change.after().path(i))))
                    .mapToObj(i -> path.child(new Step.Index(i)))
                    .flatMap(item -> entriesAt(item).stream().map(OwnedFields::owner))
                    .toList();
        }
        List<FieldOwner> owners = owners(path);
        // Applying stringData changes data, but managedFields lists only stringData.
        if (owners.stream().allMatch(FieldOwner::isSelf) && SpecialFields.isSecretValue(ObjectKey.of(live), path)) {
            return Stream.concat(owners.stream(), owners(FieldPath.of("stringData", path.lastField())).stream())
                    .toList();
        }
        return owners;
    }

    /** The list or map strictly above {@code path} that the API server treats as one value. */
    Optional<FieldPath> atomicAround(FieldPath path) {
        List<OwnedFields> entries = roots;
        JsonNode node = live;
        for (int depth = 1; depth < path.length() && !entries.isEmpty(); depth++) {
            Step step = path.steps().get(depth - 1);
            entries = descend(entries, node, step);
            node = step.from(node);
            if (isAtomic(entries, node)) {
                return Optional.of(path.prefix(depth));
            }
        }
        return Optional.empty();
    }

    /** Whether this field is the key of a list item, so that an apply cannot leave it out. */
    boolean isItemKey(FieldPath path) {
        if (path.length() < 3 || path.lastField().isEmpty()) {
            return false;
        }
        return entriesAt(path.parent().parent()).stream()
                .anyMatch(entry -> itemsOf(entry).areNamedBy(path.lastField()));
    }

    /** Whether the path lies inside an atomic value that {@code manifest} also has. */
    boolean isInAtomicValueOf(JsonNode manifest, FieldPath path) {
        return atomicAround(path).filter(atomic -> atomic.existsIn(manifest)).isPresent();
    }

    boolean isAtomic(FieldPath path) {
        return isAtomic(entriesAt(path), path.get(live));
    }

    private static boolean isAtomic(List<OwnedFields> entries, JsonNode value) {
        return !entries.isEmpty()
                && entries.stream().allMatch(entry -> entry.fields().isEmpty())
                && (value.isArray() || (value.isObject() && !value.isEmpty()));
    }

    private List<OwnedFields> entriesAt(FieldPath path) {
        List<OwnedFields> entries = roots;
        JsonNode node = live;
        for (Step step : path.steps()) {
            entries = descend(entries, node, step);
            node = step.from(node);
        }
        return entries;
    }

    private List<OwnedFields> descend(List<OwnedFields> entries, JsonNode parent, Step step) {
        JsonNode child = step.from(parent);
        List<OwnedFields> below = new ArrayList<>();
        for (OwnedFields entry : entries) {
            JsonNode fields = step instanceof Step.Field field
                    ? entry.fields().path("f:" + field.name())
                    : itemsOf(entry).fieldsOf(child);
            if (!fields.isMissingNode()) {
                below.add(new OwnedFields(entry.owner(), fields));
            }
        }
        return below;
    }

    private ListItemFields itemsOf(OwnedFields list) {
        return lists.computeIfAbsent(list.fields(), ListItemFields::new);
    }
}
