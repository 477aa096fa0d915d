package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.Step;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One object's life as the planner is told it. Its managedFields are written as for a kind without a schema: each leaf
 * of a map, and each whole list, belongs to whoever last changed it.
 */
final class Timeline {
    static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private static final Owner APPLY = new Owner(Managers.SELF, true);

    List<Rule> rules = List.of();

    @Nullable
    Autoscaler autoscaler;

    Instant now = START;
    KnownHolds holds = KnownHolds.NONE;
    boolean observing;

    /** Whether commits go by JSON patch where they can. */
    boolean patching;

    private final Map<FieldPath, Owner> owners = new LinkedHashMap<>();
    private final ObjectNode header;
    private ObjectNode content;
    private @Nullable ObjectState state;
    private @Nullable ObjectState backup;

    Timeline(String apiVersion, String kind) {
        header = Json.object().put("apiVersion", apiVersion).put("kind", kind);
        header.putObject("metadata").put("name", "it");
        content = header.deepCopy();
    }

    ObjectState state() {
        return Objects.requireNonNull(state);
    }

    Context context() {
        return new Context(new Managers(List.of()), rules, autoscaler, observing, now, holds);
    }

    /** The object without its kind and name. */
    ObjectNode body() {
        ObjectNode body = content.deepCopy();
        leaves(header).forEach(path -> Trees.prune(body, path, Json.ABSENT));
        return body;
    }

    ObjectNode live() {
        ObjectNode live = content.deepCopy();
        ArrayNode entries = live.withObjectProperty("metadata").put("uid", "1").putArray("managedFields");
        Map<Owner, ObjectNode> fields = new HashMap<>();
        owners.forEach((path, owner) -> {
            ObjectNode node = fields.computeIfAbsent(
                    owner,
                    _ -> entries.addObject()
                            .put("manager", owner.manager())
                            .put("operation", owner.applies() ? "Apply" : "Update")
                            .putObject("fieldsV1"));
            for (Step step : path.steps()) {
                node = node.withObjectProperty("f:" + ((Step.Field) step).name());
            }
        });
        return live;
    }

    Manifest manifest(JsonNode body) {
        return Manifest.of(merged(header, body));
    }

    /** A commit, which creates, adopts or updates the object. */
    void deploy(JsonNode body) {
        Manifest target = manifest(body);
        if (state == null && owners.isEmpty()) {
            apply(Planner.create(null, target, context()));
            state = Planner.created(null, target, live(), context());
            return;
        }
        if (state == null || !state.applied()) {
            state = Planner.adopt(state, target, live(), context());
        }
        if (!observing) {
            ObjectNode sent = Planner.apply(state, target, live(), context());
            Planner.applyByPatch(state, target, live(), context())
                    .filter(_ -> patching)
                    .ifPresentOrElse(this::patch, () -> apply(sent));
            state = Planner.applied(state, target, live(), context()).state();
        }
    }

    /** A merge patch. The manager {@code unknown} leaves no entry, and {@code admission} moves none. */
    void write(String manager, JsonNode patch) {
        Map<FieldPath, Owner> before = new HashMap<>(owners);
        become(merged(content, patch), new Owner(manager, false));
        owners.values().removeIf(Owner.NOBODY::equals);
        if (manager.equals("admission")) {
            owners.clear();
            owners.putAll(before);
        }
        if (state != null) {
            state = switch (Planner.observe(state, live(), context())) {
                case Observed.Settled settled -> settled.state();
                case Observed.NeedsDryRun needs ->
                    Planner.settle(state, live(), manager.equals("admission") ? live() : needs.body(), context())
                            .state();
                case Observed.NeedsAutoscaler _ ->
                    Planner.settle(state, live(), Json.ABSENT, context()).state();
            };
        }
    }

    void hold(Optional<Instant> until) {
        state = Hold.set(state(), until);
    }

    void review() {
        state = Planner.review(state(), context());
    }

    void reclaim(@Nullable FieldPath path) {
        state = Planner.reclaim(state(), path);
    }

    /** Undoes what is to be undone, through the planner's own JSON patch. */
    void heal() {
        if (state == null || !Planner.wantsUndo(state, context())) {
            return;
        }
        patch(Planner.undo(state, Planner.toUndo(state, context()), live()));
        state = Planner.patched(state, live(), context()).state();
    }

    void loseCheckpoint() {
        state = null;
    }

    void backUpCheckpoint() {
        backup = state;
    }

    void restoreCheckpoint() {
        ObjectState old = Objects.requireNonNull(backup);
        ObjectState restored = new ObjectState("", old.declared(), old.seen(), old.kept(), old.drift(), false);
        state = Planner.adopt(restored, old.declared(), live(), context());
    }

    /** A deletion, and the object's return. */
    void recreate() {
        ObjectState old = state();
        owners.clear();
        content = header.deepCopy();
        apply(Planner.create(old, old.declared(), context()));
        state = Planner.created(old, old.declared(), live(), context());
    }

    List<String> kept() {
        return state().kept().stream()
                .map(kept -> kept.path() + (kept.conflict() ? " conflict by " : " by ") + kept.manager())
                .toList();
    }

    /** Whether a patch's tests passed, so that it was made. */
    boolean patch(ArrayNode operations) {
        ObjectNode patched = live();
        for (JsonNode operation : operations) {
            FieldPath path = place(patched, Json.text(operation, "path"));
            JsonNode value = operation.path("value");
            String verb = Json.text(operation, "op");
            if (verb.equals("move")) {
                FieldPath from = place(patched, Json.text(operation, "from"));
                value = from.get(patched);
                from.remove(patched);
            }
            if (verb.equals("test")) {
                if (!Json.same(path.get(patched), value.isNull() ? Json.ABSENT : value)) {
                    return false;
                }
            } else if (!verb.equals("remove") && path.steps().getLast() instanceof Step.Index index) {
                ((ArrayNode) path.parent().get(patched)).insert(index.position(), value);
            } else {
                path.set(patched, value);
            }
        }
        become(Content.of(patched), APPLY);
        return true;
    }

    private static FieldPath place(JsonNode object, String pointer) {
        FieldPath path = FieldPath.ROOT;
        for (String name : pointer.substring(1).split("/", -1)) {
            path = path.get(object).isArray()
                    ? path.child(new Step.Index(Integer.parseInt(name)))
                    : path.field(name.replace("~1", "/").replace("~0", "~"));
        }
        return path;
    }

    private void apply(ObjectNode body) {
        ObjectNode sent = Content.of(body);
        ObjectNode next = content.deepCopy();
        owners.forEach((path, owner) -> {
            if (owner.equals(APPLY) && path.get(sent).isMissingNode()) {
                Trees.prune(next, path, sent);
            }
        });
        become(merged(next, sent), APPLY);
    }

    private void become(ObjectNode next, Owner writer) {
        List<FieldPath> leaves = leaves(next).toList();
        owners.keySet().retainAll(leaves);
        leaves.stream()
                .filter(path -> !Json.same(path.get(content), path.get(next)))
                .forEach(path -> owners.put(path, writer));
        content = next;
    }

    private static ObjectNode merged(ObjectNode object, JsonNode patch) {
        ObjectNode merged = object.deepCopy();
        leaves(patch).forEach(path -> {
            if (path.get(patch).isNull()) {
                Trees.prune(merged, path, Json.ABSENT);
            } else {
                path.set(merged, path.get(patch));
            }
        });
        return merged;
    }

    private static Stream<FieldPath> leaves(JsonNode object) {
        return leaves(FieldPath.ROOT, object);
    }

    private static Stream<FieldPath> leaves(FieldPath path, JsonNode node) {
        return node.isObject()
                ? node.properties().stream().flatMap(field -> leaves(path.field(field.getKey()), field.getValue()))
                : Stream.of(path);
    }
}
