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
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds out, by dry runs alone, whether anything can be done about a refused update. */
public final class ApplyFailureAnalysis {
    public sealed interface Remedy {}

    /** Only immutable fields are in the way, the new object is valid, and it is marked for this. */
    public record Replace() implements Remedy {}

    /** The update is refused only beside a kept value, and passes with these fields held back. */
    public record HoldBack(ObjectState state) implements Remedy {}

    private static final Set<String> MUTABLE_IN_STATEFUL_SET = Set.of(
            "replicas",
            "ordinals",
            "template",
            "updateStrategy",
            "revisionHistoryLimit",
            "persistentVolumeClaimRetentionPolicy",
            "minReadySeconds");

    private final ApiServer api;
    private final WriteView view;
    private final Manifest target;
    private final String sync;

    public ApplyFailureAnalysis(ApiServer api, WriteView view, Manifest target, String sync) {
        this.api = api;
        this.view = view;
        this.target = target;
        this.sync = sync;
    }

    /**
     * What is known of an existing object, which is sized up first if Roundtrip has never written it. One that took the
     * place of a written one is not: adopting it would make a conflict of each field that history gives to Git.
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

    /** Throws if there is no remedy: a {@link Refusal}, or the server's own words. */
    public Remedy of(ApiException refusal) {
        ObjectNode live = Objects.requireNonNull(view.live());
        List<String> frozen = immutableFields(refusal, live);
        if (!frozen.isEmpty()) {
            requireValidAlone();
            if (WritePolicy.allowsReplacing(target.tree())) {
                return new Replace();
            }
            throw new Refusal(
                    "%s cannot be changed. Keep the old value, rename the object, or annotate it with %s: \"true\" to have it deleted and created again"
                            .formatted(String.join(", ", frozen), MetadataKeys.REPLACE));
        }
        ObjectState state = stateFor(view, target);
        List<ObjectState> retreats = refusal.isRefusal() ? ObjectPlanner.fallbacks(state, target) : List.of();
        if (!retreats.isEmpty()
                && passes(() -> GuardedPatch.send(
                        api,
                        view.path() + "?dryRun=All",
                        ObjectPlanner.patchWithoutKeptFields(state, target, live),
                        view.version()))) {
            for (ObjectState retreat : retreats) {
                if (passes(() -> new ObjectWriter(api, view, target, sync).dryRun(retreat))) {
                    return new HoldBack(retreat);
                }
            }
        }
        throw refusal;
    }

    /** Throws what the server has against the manifest as a new object, other than that the old one is there. */
    private void requireValidAlone() {
        String collection = view.path().substring(0, view.path().lastIndexOf('/'));
        try {
            api.create(collection + "?dryRun=All&fieldValidation=Strict", target.tree());
        } catch (ApiException e) {
            if (!ApiErrors.isAlreadyTaken(e)) {
                throw e;
            }
        }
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

    private static boolean passes(Runnable dryRun) {
        try {
            dryRun.run();
            return true;
        } catch (ApiException e) {
            if (!e.isRefusal()) {
                throw e;
            }
            return false;
        }
    }
}
