package dev.roundtrip.controller.plan.write;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.JsonKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Computes the object that a manifest should produce, and whether a server-side apply would produce it. An apply
 * removes only what Roundtrip alone owns, turns a collection that it empties into null, and never derives a default
 * again. If any of that matters, the result is written as a patch.
 */
public final class ThreeWayMerge {
    /** The owner of a managedFields entry. */
    public enum Party {
        SELF,
        /** A field that an operator co-owns stays when Git drops it. */
        OPERATOR,
        /** A person or another deployer. A field that they co-own is removed when Git drops it. */
        OTHER
    }

    /**
     * @param previous the object's current manifest
     * @param applied whether Roundtrip has written {@code previous} to this object
     * @param body the next manifest, as it is applied
     * @param kept paths that stay as they are if {@code body} leaves them out
     * @param orphaned kept paths that are removed because Git dropped their parent
     * @param custom whether the kind comes from a CRD
     */
    public record Input(
            JsonNode previous,
            boolean applied,
            ObjectNode body,
            ObjectNode live,
            List<FieldPath> kept,
            List<FieldPath> orphaned,
            boolean custom,
            Function<String, Party> parties,
            RejectedFields rejected) {}

    /**
     * @param wanted the whole object as it should be sent, before the API server's defaults
     * @param removes whether anything is removed from the object
     * @param needsPatch whether applying {@code body} would give a different result
     */
    public record Result(ObjectNode body, ObjectNode wanted, boolean removes, boolean needsPatch) {}

    /** One path in each version of the object. {@code path} is in the notation of {@link RejectedFields}. */
    private record Place(String path, JsonNode previous, JsonNode body, JsonNode live, PathOwners owners) {
        Place field(String name) {
            String below = RejectedFields.below(path, name);
            return new Place(below, previous.path(name), body.path(name), live.path(name), owners.field(name));
        }
    }

    private final Input in;
    private final MarkedPaths kept;
    private final MarkedPaths orphaned;
    private final DerivedDefaults defaults;

    /** Whether anybody wrote through another API version. An apply does not remove fields reliably across versions. */
    private final boolean mixedVersions;

    /**
     * Whether Roundtrip last wrote through a version that has Git's fields at other paths, so that any unexplained
     * field may be one of them. This is false if an operator also wrote through another version.
     */
    private final boolean converted;

    private boolean removes;
    private boolean needsPatch;

    private ThreeWayMerge(Input in) {
        this.in = in;
        this.kept = new MarkedPaths(in.kept(), in.live());
        this.orphaned = new MarkedPaths(in.orphaned(), in.live());
        this.defaults = new DerivedDefaults(in.previous(), in.body(), in.live());
        List<JsonNode> own = OtherApiVersions.of(in.live(), Party.SELF, in.parties());
        this.mixedVersions = OtherApiVersions.exist(in.live());
        this.converted = own.stream().anyMatch(fields -> OtherApiVersions.namesMissingField(fields, in.live()))
                && OtherApiVersions.of(in.live(), Party.OPERATOR, in.parties()).isEmpty();
    }

    /** The input's {@code body} is edited, and returned in the result. */
    public static Result of(Input in) {
        return new ThreeWayMerge(in).run();
    }

    private Result run() {
        ObjectNode live = in.live();
        String version = Json.text(live, "apiVersion");
        ArrayNode entries =
                live.path("metadata").path("managedFields") instanceof ArrayNode list ? list.deepCopy() : Json.array();
        needsPatch = OtherApiVersions.relabel(entries, in.rejected().retiredVersions(), version);
        ObjectNode wanted = map(new Place("", in.previous(), in.body(), live, PathOwners.of(entries, in.parties())))
                .deepCopy();
        restoreKept(wanted);
        if (!entries.isEmpty()) {
            wanted.withObjectProperty("metadata").set("managedFields", entries);
        }
        return new Result(in.body(), wanted, removes, needsPatch || (mixedVersions && removes));
    }

    private JsonNode declared(Place at) {
        Optional<JsonNode> merged = Optional.empty();
        if (at.body().isObject() && at.live().isObject() && !isAtomic(at)) {
            merged = Optional.of(map(at));
        } else if (at.body().isArray() && at.live().isArray()) {
            merged = list(at);
        }
        // The API server turns a collection into null when an apply removes its last member.
        needsPatch |= merged.filter(ThreeWayMerge::hasOnlyNulls).isPresent() && !hasOnlyNulls(at.live());
        return merged.orElse(at.body());
    }

    private boolean wasDeclared(Place at) {
        return (!at.previous().isMissingNode() && !at.previous().isNull())
                || (converted && OtherApiVersions.mayHoldConvertedField(at.path()));
    }

    private static boolean hasOnlyNulls(JsonNode collection) {
        return collection.valueStream().allMatch(JsonNode::isNull);
    }

    /** A map that somebody applied empty also looks atomic in managedFields, although the API server merges it. */
    private boolean isAtomic(Place at) {
        return at.owners().areWhole()
                && !at.live().isEmpty()
                && !(in.applied() && at.previous().isEmpty())
                && !at.path().equals("metadata")
                && !holdsUnrelatedMembers(at)
                && !in.rejected().namesBelow(at.path());
    }

    private ObjectNode map(Place at) {
        ObjectNode wanted = Json.object();
        Set<String> names = new LinkedHashSet<>(at.live().propertyNames());
        names.addAll(at.body().propertyNames());
        List<String> unset = new ArrayList<>();
        for (String name : names) {
            Place member = at.field(name);
            boolean isKept = kept.has(at.live(), new Step.Field(name));
            JsonNode value;
            if (member.path().equals("status") || (isKept && member.body().isMissingNode())) {
                value = member.live();
            } else if (member.body().isNull()) {
                value = nulled(member, (ObjectNode) at.body(), name);
            } else {
                value = member.body().isMissingNode() ? undeclared(member, false) : declared(member);
            }
            if (!value.isMissingNode()) {
                wanted.set(name, value);
            }
            if (!isKept && BlankFields.isUnset(member.body()) && !member.live().isMissingNode()) {
                unset.add(name);
            }
        }
        renewDefaults(at, unset, wanted);
        releaseBlanks(at);
        return wanted;
    }

    /**
     * Somebody who applied Git's {@code nodePort: null} owns a field that does not exist. Once the API server fills it
     * in, the value would be mistaken for that person's change.
     */
    private void releaseBlanks(Place at) {
        for (Map.Entry<String, JsonNode> member : at.previous().properties()) {
            JsonNode value = member.getValue();
            if (!at.live().has(member.getKey())
                    && (BlankFields.isUnset(value) || (value.isInt() && value.intValue() == 0))) {
                PathOwners owners = at.owners().field(member.getKey());
                if (owners.include(Party.OTHER) && !owners.include(Party.OPERATOR)) {
                    owners.release();
                    needsPatch = true;
                }
            }
        }
    }

    /** Removes the defaults that the API server derived for an earlier manifest, and would not derive for this one. */
    private void renewDefaults(Place at, List<String> unset, ObjectNode wanted) {
        Map<String, JsonNode> renewed = new HashMap<>();
        for (String name : unset) {
            Place member = at.field(name);
            if (kept.hasBelow(member.live()) || member.owners().ownPlace(Party.OPERATOR)) {
                continue;
            }
            boolean othersOwn = member.owners().include(Party.OTHER);
            var field = new DerivedDefaults.Field(at.path(), name, at.previous(), at.live(), wanted, othersOwn);
            (in.custom() ? Optional.<JsonNode>empty() : defaults.renewal(field))
                    .or(() -> Optional.of(Json.ABSENT).filter(_ -> in.rejected().names(member.path())))
                    .filter(value -> !Json.same(value, wanted.path(name)))
                    .ifPresent(value -> renewed.put(name, value));
        }
        renewed.forEach((name, value) -> {
            FieldPath.of(name).set(wanted, value);
            at.owners().field(name).release();
            needsPatch = true;
        });
    }

    /**
     * A null removes a value that Git had. Otherwise the live value comes from a default or from admission, and sending
     * the null again would erase it.
     */
    private JsonNode nulled(Place at, ObjectNode parent, String name) {
        boolean own = at.owners().include(Party.SELF);
        if (at.live().isMissingNode() && in.applied() && at.previous().isNull()) {
            parent.remove(name);
            return Json.ABSENT;
        }
        if (at.live().isMissingNode()
                || at.live().isNull()
                || (in.custom() && at.previous().isMissingNode() && !kept.hasBelow(at.live()))) {
            return at.body();
        }
        if (wasDeclared(at) || (own && !in.applied())) {
            JsonNode rest = undeclared(at, false);
            if (rest.isMissingNode()) {
                // An apply merges a null into a map without emptying it, and a CRD may not allow one.
                needsPatch |= at.live().isContainer() || in.custom();
                return at.body();
            }
            parent.remove(name);
            return rest;
        }
        if (!own) {
            parent.remove(name);
        } else if (!at.live().isContainer()) {
            parent.set(name, at.live());
        }
        return at.live();
    }

    /** What remains of a field that the next manifest does not have. */
    private JsonNode undeclared(Place at, boolean isItem) {
        PathOwners owners = at.owners();
        JsonNode live = at.live();
        boolean dropped = wasDeclared(at) || (at.previous().isNull() && BlankFields.isUnset(live));
        if (!dropped && !owners.include(Party.SELF)) {
            return live;
        }
        if (!dropped && in.applied() && at.previous().isNull() && !live.isContainer()) {
            // Roundtrip owns the field because it sent a null, but the value is a default or comes from admission.
            owners.release();
            needsPatch = true;
            return live;
        }
        boolean onlyOwn = owners.areOnlySelf();
        boolean whole = !live.isContainer() || live.isEmpty() || owners.areWhole();
        JsonNode rest = Json.ABSENT;
        if ((!whole && holdsUnrelatedMembers(at)) || isRetainedByOthers(at, isItem, dropped)) {
            if (whole) {
                return live;
            }
            rest = live.isArray() ? list(at).orElse(live) : map(at);
        }
        if (!rest.isEmpty()) {
            // An apply would remove all of it, including the parts that nobody owns.
            needsPatch |= onlyOwn;
            return rest;
        }

        needsPatch |= !onlyOwn || kept.hasBelow(live);
        removes = true;
        owners.release();
        return Json.ABSENT;
    }

    /** Whether a collection's members are independent, so that those from admission stay when Git drops its own. */
    private static boolean holdsUnrelatedMembers(Place at) {
        return at.live().isArray()
                ? !at.owners().isEmpty()
                : at.path().endsWith("metadata.labels") || at.path().endsWith("metadata.annotations");
    }

    /** Whether somebody else's field prevents this one from being removed whole. */
    private boolean isRetainedByOthers(Place at, boolean isItem, boolean dropped) {
        PathOwners owners = at.owners();
        boolean holdsKept = kept.hasBelow(at.live());
        if (!dropped) {
            return holdsKept
                    || (isItem
                            ? owners.ownPlace(Party.OPERATOR) || owners.ownPlace(Party.OTHER)
                            : !owners.areOnlySelf());
        }
        boolean losesOrphan = orphaned.hasBelow(at.live());
        if (isItem) {
            return !holdsKept && !losesOrphan && owners.ownPlace(Party.OPERATOR);
        }
        return holdsKept || (!losesOrphan && owners.include(Party.OPERATOR));
    }

    /** Empty if the list is atomic. */
    private Optional<JsonNode> list(Place at) {
        return at.owners().items().or(() -> unownedItems(at)).flatMap(items -> items(at, items));
    }

    /** Guesses the keys of a list without owners, which admission added or whose managedFields were erased. */
    private Optional<PathOwners.Items> unownedItems(Place at) {
        if (!at.owners().isEmpty()) {
            return Optional.empty();
        }
        if (at.path().equals("metadata.finalizers")) {
            return Optional.of(new PathOwners.Items(List.of(), Map.of()));
        }
        boolean named = Stream.concat(at.live().valueStream(), at.body().valueStream())
                .allMatch(item -> item.path("name").isString());
        Stream<JsonNode> liveNames = at.live().valueStream().map(item -> item.path("name"));
        boolean distinct = liveNames.distinct().count() == at.live().size();
        return named && distinct && (!wasDeclared(at) || kept.hasBelow(at.live()))
                ? Optional.of(new PathOwners.Items(List.of("name"), Map.of()))
                : Optional.empty();
    }

    /** Merges a list in Git's order. Each item that is not Git's stays after its previous neighbour. */
    private Optional<JsonNode> items(Place at, PathOwners.Items owners) {
        ListItemKeys names = new ListItemKeys(owners.keyFields(), at.previous(), at.live());
        Map<JsonKey, JsonNode> previous = names.index(at.previous());
        Map<JsonKey, JsonNode> body = names.index(at.body());
        if (body.size() < at.body().size()) {
            return Optional.empty();
        }
        ArrayNode wanted = Json.array();
        Map<JsonKey, ArrayNode> runs = new HashMap<>();
        ArrayNode run = wanted;
        for (int i = 0; i < at.live().size(); i++) {
            JsonNode live = at.live().path(i);
            JsonKey name = names.of(live);
            Place item = new Place(
                    at.path(),
                    previous.getOrDefault(name, Json.ABSENT),
                    body.getOrDefault(name, Json.ABSENT),
                    live,
                    owners.byName().getOrDefault(name, PathOwners.NONE));
            if (body.containsKey(name)) {
                run = runs.computeIfAbsent(name, _ -> Json.array().add(declared(item)));
            } else if (kept.has(at.live(), new Step.Index(i))) {
                run.add(live);
            } else {
                JsonNode rest = undeclared(item, true);
                if (rest instanceof ObjectNode part && !part.equals(live)) {
                    part.setAll((ObjectNode) name.value());
                }
                if (!rest.isMissingNode()) {
                    run.add(rest);
                }
            }
        }
        body.forEach((name, item) ->
                wanted.addAll(runs.getOrDefault(name, Json.array().add(item))));
        return Optional.of(wanted);
    }

    /**
     * Puts back the kept values that were removed with their item or list. When Git renumbers a named port, the API
     * server sees another item, and a list that nobody owns may have been replaced whole.
     */
    private void restoreKept(ObjectNode wanted) {
        for (FieldPath path : in.kept()) {
            FieldPath item = path.parent();
            while (item.length() > 0 && !(item.steps().getLast() instanceof Step.Item)) {
                item = item.parent();
            }
            if (!path.existsIn(wanted) && item.existsIn(wanted)) {
                path.set(wanted, path.get(in.live()));
            }
        }
    }
}
