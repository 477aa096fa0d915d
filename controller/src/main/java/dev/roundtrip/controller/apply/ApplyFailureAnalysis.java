package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.GuardedPatch;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.plan.diff.Differ;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds out, by dry runs alone, whether anything can be done about a refused update. */
public record ApplyFailureAnalysis(ApiServer api, WriteView view, Manifest target, String sync) {
    public sealed interface Remedy {}

    /** Only immutable fields prevent the update, the new object is valid, and its annotation allows replacing it. */
    public record Replace() implements Remedy {}

    /** The update is invalid only together with a kept value. It passes if these fields are held back. */
    public record HoldBack(ObjectState state) implements Remedy {}

    private static final Set<String> MUTABLE_IN_STATEFUL_SET = Set.of(
            "replicas",
            "ordinals",
            "template",
            "updateStrategy",
            "revisionHistoryLimit",
            "persistentVolumeClaimRetentionPolicy",
            "minReadySeconds");

    /**
     * The state of an existing object, which is adopted first if Roundtrip has never written it. An object that has
     * replaced a written one is not adopted, because every field that is known to be Git's would become a conflict.
     */
    public static ObjectState stateFor(WriteView view, Manifest target) {
        ObjectState state = view.state();
        return state == null
                        || (!state.applied()
                                && !view.written()
                                && !state.declared().equals(target))
                ? ObjectPlanner.adopt(state, target, Objects.requireNonNull(view.live()), view.context())
                : state;
    }

    /** @throws Refusal or the API server's {@link ApiException} if there is no remedy */
    public Remedy of(ApiException refusal) {
        ObjectNode live = Objects.requireNonNull(view.live());
        List<String> immutable = immutableFields(refusal, live);
        if (!immutable.isEmpty()) {
            requireValidAlone();
            if (WritePolicy.allowsReplacing(target.tree())) {
                return new Replace();
            }
            throw new Refusal(
                    "%s cannot be changed. Keep the old value, rename the object, or annotate it with %s: \"true\" to have it deleted and created again"
                            .formatted(String.join(", ", immutable), MetadataKeys.REPLACE));
        }
        ObjectState state = stateFor(view, target);
        List<ObjectState> fallbacks = refusal.isRefusal() ? ObjectPlanner.fallbacks(state, target) : List.of();
        if (!fallbacks.isEmpty()
                && passes(() -> GuardedPatch.send(
                        api,
                        view.path() + "?dryRun=All",
                        ObjectPlanner.patchWithoutKeptFields(state, target, live),
                        view.version()))) {
            for (ObjectState fallback : fallbacks) {
                if (passes(() -> new ObjectWriter(api, view, target, sync).dryRun(fallback))) {
                    return new HoldBack(fallback);
                }
            }
        }
        throw refusal;
    }

    /** Throws if the manifest would be refused as a new object, for any reason except that the old one exists. */
    private void requireValidAlone() {
        String path = ObjectWriter.collectionOf(view.path()) + "?dryRun=All&fieldValidation=Strict";
        ApiException.unless(ApiErrors::isAlreadyTaken, () -> api.create(path, target.tree()));
    }

    private List<String> immutableFields(ApiException refusal, ObjectNode live) {
        return ApiErrors.immutableFields(refusal).stream()
                .flatMap(field -> field.equals("spec") ? changedInSpec(live) : Stream.of("." + field))
                .distinct()
                .toList();
    }

    /** The server names only {@code spec} for a StatefulSet, a Pod or a claim. */
    private Stream<String> changedInSpec(ObjectNode live) {
        ObjectState state = view.state();
        JsonNode before = state != null && state.applied() ? state.declared().tree() : live;
        JsonNode after = target.tree();
        List<String> fields = Differ.diff(before, after, Json.ABSENT).stream()
                .filter(change -> !before.equals(live) || !change.after().isMissingNode())
                .map(JsonChange::path)
                .filter(path -> path.length() > 1 && path.prefix(1).lastField().equals("spec"))
                .map(path -> path.prefix(2))
                .filter(path -> !target.key().kind().equals("StatefulSet")
                        || !MUTABLE_IN_STATEFUL_SET.contains(path.lastField()))
                .map(FieldPath::toString)
                .toList();
        return fields.isEmpty() ? Stream.of(".spec") : fields.stream();
    }

    private static boolean passes(Supplier<ObjectNode> dryRun) {
        return ApiException.unless(ApiException::isRefusal, dryRun).isPresent();
    }
}
