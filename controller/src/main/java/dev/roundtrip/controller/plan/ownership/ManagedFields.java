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

/** Reads a live object's managedFields. They say who holds a field, never that it changed. */
public final class ManagedFields {
    /** One entry's fields at and below some place. */
    private record OwnedFields(FieldOwner owner, JsonNode fields) {
        boolean isMember() {
            return fields.isEmpty() || fields.has(".");
        }
    }

    private final JsonNode live;
    private final List<OwnedFields> roots;

    /** The keys of each list's entry, parsed once. */
    private final IdentityHashMap<JsonNode, ListItemFields> lists = new IdentityHashMap<>();

    public ManagedFields(JsonNode live) {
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

    /** Whether Roundtrip's last write created the object. The server notes a write's time just before it creates. */
    boolean isCreatedBySelf() {
        String created = Json.text(live, "metadata", "creationTimestamp");
        return !created.isEmpty()
                && ObjectMeta.managedFields(live)
                        .filter(entry -> FieldOwner.of(entry).isSelf() && entry.has("time"))
                        .map(entry -> Duration.between(Instant.parse(Json.text(entry, "time")), Instant.parse(created))
                                .toSeconds())
                        .anyMatch(seconds -> seconds == 0 || seconds == 1);
    }

    /** Who holds a place, or the atomic value around it; the latest writer first. */
    public List<FieldOwner> owners(FieldPath path) {
        List<OwnedFields> claims = entriesAt(atomicAround(path).orElse(path));
        List<OwnedFields> members =
                claims.stream().filter(OwnedFields::isMember).toList();
        return (members.isEmpty() ? claims : members)
                .stream().map(OwnedFields::owner).toList();
    }

    /** Who may have made a change. A removal or a new order has no author, except inside an atomic value. */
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
        // An applied stringData changes data, yet only stringData is recorded as owned.
        if (owners.stream().allMatch(FieldOwner::isSelf) && SpecialFields.isSecretValue(ObjectKey.of(live), path)) {
            return Stream.concat(owners.stream(), owners(FieldPath.of("stringData", path.lastField())).stream())
                    .toList();
        }
        return owners;
    }

    /** The list or map strictly above {@code path} that the server treats as one value. */
    Optional<FieldPath> atomicAround(FieldPath path) {
        List<OwnedFields> claims = roots;
        JsonNode node = live;
        for (int depth = 1; depth < path.length() && !claims.isEmpty(); depth++) {
            Step step = path.steps().get(depth - 1);
            claims = descend(claims, node, step);
            node = step.from(node);
            if (isAtomic(claims, node)) {
                return Optional.of(path.prefix(depth));
            }
        }
        return Optional.empty();
    }

    /** Whether the server names a list item by this field, so that an apply cannot leave it out. */
    boolean isItemKey(FieldPath path) {
        if (path.length() < 3 || path.lastField().isEmpty()) {
            return false;
        }
        return entriesAt(path.parent().parent()).stream()
                .anyMatch(claim -> itemsOf(claim).areNamedBy(path.lastField()));
    }

    boolean isAtomic(FieldPath path) {
        return isAtomic(entriesAt(path), path.get(live));
    }

    private static boolean isAtomic(List<OwnedFields> claims, JsonNode value) {
        return !claims.isEmpty()
                && claims.stream().allMatch(claim -> claim.fields().isEmpty())
                && (value.isArray() || (value.isObject() && !value.isEmpty()));
    }

    private List<OwnedFields> entriesAt(FieldPath path) {
        List<OwnedFields> claims = roots;
        JsonNode node = live;
        for (Step step : path.steps()) {
            claims = descend(claims, node, step);
            node = step.from(node);
        }
        return claims;
    }

    private List<OwnedFields> descend(List<OwnedFields> claims, JsonNode parent, Step step) {
        JsonNode child = step.from(parent);
        List<OwnedFields> below = new ArrayList<>();
        for (OwnedFields claim : claims) {
            JsonNode fields = step instanceof Step.Field field
                    ? claim.fields().path("f:" + field.name())
                    : itemsOf(claim).fieldsOf(child);
            if (!fields.isMissingNode()) {
                below.add(new OwnedFields(claim.owner(), fields));
            }
        }
        return below;
    }

    private ListItemFields itemsOf(OwnedFields list) {
        return lists.computeIfAbsent(list.fields(), ListItemFields::new);
    }
}
