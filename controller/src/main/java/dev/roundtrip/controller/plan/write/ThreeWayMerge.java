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
 * Works out the object that a manifest should leave, and whether a server-side apply would get there.
 *
 * <p>An apply removes only what Roundtrip alone owns, turns a collection that it empties into null, and never works a
 * default out again. Where any of that matters, the result is written as a patch.
 */
public final class ThreeWayMerge {
    /** Whose a managedFields entry is. */
    public enum Party {
        SELF,
        /** Its share of a field keeps the field when Git drops it. */
        OPERATOR,
        /** A person or another deployer, whose share keeps nothing. */
        OTHER
    }

    /**
     * @param previous the manifest that the object is held to
     * @param applied whether Roundtrip has written {@code previous} to this object
     * @param body the next manifest, as it is applied
     * @param kept places that stay as they are if {@code body} leaves them out
     * @param lapsed kept places that go because their parent left Git
     * @param custom whether the kind comes from a CRD
     */
    public record Input(
            JsonNode previous,
            boolean applied,
            ObjectNode body,
            ObjectNode live,
            List<FieldPath> kept,
            List<FieldPath> lapsed,
            boolean custom,
            Function<String, Party> parties,
            RejectedFields objections) {}

    /**
     * @param body what to apply
     * @param wanted the whole object as it should be sent, before the server's defaults
     * @param removes whether anything is taken out of the object
     * @param needsPatch whether applying {@code body} would end anywhere else
     */
    public record Result(ObjectNode body, ObjectNode wanted, boolean removes, boolean needsPatch) {}

    /** One place in each version of the object. {@code path} is in the notation of {@link RejectedFields}. */
    private record Place(String path, JsonNode previous, JsonNode body, JsonNode live, PathOwners claims) {
        Place field(String name) {
            return new Place(
                    RejectedFields.below(path, name),
                    previous.path(name),
                    body.path(name),
                    live.path(name),
                    claims.field(name));
        }
    }

    private final Input in;
    private final MarkedPaths kept;
    private final MarkedPaths orphaned;
    private final DerivedDefaults defaults;

    /** Whether anybody wrote through another API version. The server does not prune reliably across versions. */
    private final boolean mixedVersions;

    /**
     * Whether Roundtrip last wrote through a version that has Git's fields in other places, so that any field which
     * nobody accounts for may be one of them. That is not assumed while it could as well be an operator's.
     */
    private final boolean converted;

    private boolean removes;
    private boolean needsPatch;

    private ThreeWayMerge(Input in) {
        this.in = in;
        this.kept = new MarkedPaths(in.kept(), in.live());
        this.orphaned = new MarkedPaths(in.lapsed(), in.live());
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
        needsPatch = OtherApiVersions.relabel(entries, in.objections().retiredVersions(), version);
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
        // The server makes null of a collection from which an apply removes the last member.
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

    /** A map that somebody applied empty is owned whole as well, although the server merges it. */
    private boolean isAtomic(Place at) {
        return at.claims().areWhole()
                && !at.live().isEmpty()
                && !(in.applied() && at.previous().isEmpty())
                && !at.path().equals("metadata")
                && !holdsUnrelatedMembers(at)
                && !in.objections().namesBelow(at.path());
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
     * Somebody who applied Git's {@code nodePort: null} owns a field that is not there. Once the server fills it in, the
     * value would pass for that person's change.
     */
    private void releaseBlanks(Place at) {
        for (Map.Entry<String, JsonNode> member : at.previous().properties()) {
            JsonNode value = member.getValue();
            if (!at.live().has(member.getKey())
                    && (BlankFields.isUnset(value) || (value.isInt() && value.intValue() == 0))) {
                PathOwners claims = at.claims().field(member.getKey());
                if (claims.include(Party.OTHER) && !claims.include(Party.OPERATOR)) {
                    claims.release();
                    needsPatch = true;
                }
            }
        }
    }

    /** Takes out what the server filled in for an earlier manifest, and would not fill in for this one. */
    private void renewDefaults(Place at, List<String> unset, ObjectNode wanted) {
        Map<String, JsonNode> renewed = new HashMap<>();
        for (String name : unset) {
            Place member = at.field(name);
            if (kept.hasBelow(member.live()) || member.claims().ownPlace(Party.OPERATOR)) {
                continue;
            }
            DerivedDefaults.Field field = new DerivedDefaults.Field(
                    at.path(),
                    name,
                    at.previous(),
                    at.live(),
                    wanted,
                    member.claims().include(Party.OTHER));
            (in.custom() ? Optional.<JsonNode>empty() : defaults.renewal(field))
                    .or(() ->
                            Optional.of(Json.ABSENT).filter(_ -> in.objections().names(member.path())))
                    .filter(value -> !Json.same(value, wanted.path(name)))
                    .ifPresent(value -> renewed.put(name, value));
        }
        renewed.forEach((name, value) -> {
            FieldPath.of(name).set(wanted, value);
            at.claims().field(name).release();
            needsPatch = true;
        });
    }

    /**
     * A null removes a value that Git had. Otherwise it stands for whatever the server or admission made of it, which
     * sending the null again would wipe out.
     */
    private JsonNode nulled(Place at, ObjectNode parent, String name) {
        boolean own = at.claims().include(Party.SELF);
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

    /** What is left of a place that the next manifest does not have. */
    private JsonNode undeclared(Place at, boolean isItem) {
        PathOwners claims = at.claims();
        JsonNode live = at.live();
        boolean dropped = wasDeclared(at) || (at.previous().isNull() && BlankFields.isUnset(live));
        if (!dropped && !claims.include(Party.SELF)) {
            return live;
        }
        if (!dropped && in.applied() && at.previous().isNull() && !live.isContainer()) {
            // Roundtrip owns the place for the null that it sent, but the value is admission's or a default.
            claims.release();
            needsPatch = true;
            return live;
        }
        boolean onlyOwn = claims.areOnlySelf();
        boolean whole = !live.isContainer() || live.isEmpty() || claims.areWhole();
        JsonNode rest = Json.ABSENT;
        if ((!whole && holdsUnrelatedMembers(at)) || isRetainedByOthers(at, isItem, dropped)) {
            if (whole) {
                return live;
            }
            rest = live.isArray() ? list(at).orElse(live) : map(at);
        }
        if (!rest.isEmpty()) {
            // An apply would remove all of it, what nobody owns included.
            needsPatch |= onlyOwn;
            return rest;
        }

        needsPatch |= !onlyOwn || kept.hasBelow(live);
        removes = true;
        claims.release();
        return Json.ABSENT;
    }

    /** Whether a collection's members have nothing to do with each other, so that admission's outlive Git's. */
    private static boolean holdsUnrelatedMembers(Place at) {
        return at.live().isArray()
                ? !at.claims().isEmpty()
                : at.path().endsWith("metadata.labels") || at.path().endsWith("metadata.annotations");
    }

    /** Whether somebody's field keeps a place from going whole. */
    private boolean isRetainedByOthers(Place at, boolean isItem, boolean dropped) {
        PathOwners claims = at.claims();
        boolean holdsKept = kept.hasBelow(at.live());
        if (!dropped) {
            return holdsKept
                    || (isItem
                            ? claims.ownPlace(Party.OPERATOR) || claims.ownPlace(Party.OTHER)
                            : !claims.areOnlySelf());
        }
        boolean lapses = orphaned.hasBelow(at.live());
        if (isItem) {
            return !holdsKept && !lapses && claims.ownPlace(Party.OPERATOR);
        }
        return holdsKept || (!lapses && claims.include(Party.OPERATOR));
    }

    /** Empty if the list is one value. */
    private Optional<JsonNode> list(Place at) {
        return at.claims().items().or(() -> unownedItems(at)).flatMap(items -> items(at, items));
    }

    /**
     * Nothing says how the server merges a list that admission has added, or one of an object whose managedFields have
     * been erased.
     */
    private Optional<PathOwners.Items> unownedItems(Place at) {
        if (!at.claims().isEmpty()) {
            return Optional.empty();
        }
        if (at.path().equals("metadata.finalizers")) {
            return Optional.of(new PathOwners.Items(List.of(), Map.of()));
        }
        boolean named = Stream.concat(at.live().valueStream(), at.body().valueStream())
                .allMatch(item -> item.path("name").isString());
        boolean distinct = at.live()
                        .valueStream()
                        .map(item -> item.path("name"))
                        .distinct()
                        .count()
                == at.live().size();
        return named && distinct && (!wasDeclared(at) || kept.hasBelow(at.live()))
                ? Optional.of(new PathOwners.Items(List.of("name"), Map.of()))
                : Optional.empty();
    }

    /** In Git's order. Each item that is not Git's follows the item that it followed before. */
    private Optional<JsonNode> items(Place at, PathOwners.Items claims) {
        ListItemKeys names = new ListItemKeys(claims.keyFields(), at.previous(), at.live());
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
                    claims.byName().getOrDefault(name, PathOwners.NONE));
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
     * Puts back the kept values that went with the item or list around them. When Git renumbers a named port, the server
     * sees another item, and a list that nobody owns may have been replaced whole.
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
