package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.GuardedPatch;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.ownership.AdoptedDefaults;
import dev.roundtrip.controller.plan.ownership.UpdatePlan;
import dev.roundtrip.controller.plan.write.BlankFields;
import dev.roundtrip.controller.plan.write.DefaultIngressClass;
import dev.roundtrip.controller.plan.write.DuplicateItems;
import dev.roundtrip.controller.plan.write.RejectedFields;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends a manifest to the server. Dry runs, {@code diff} and real writes all come here, and so make the same requests.
 * An ordinary change is one server-side apply.
 */
public record ObjectWriter(ApiServer api, WriteView view, Manifest target, String sync) {
    /** @param patched whether the write was a patch, which an apply must follow to take ownership of the fields */
    public record Written(ObjectNode answer, boolean patched) {}

    /** The API server may report an invalid field only after another one has been fixed. */
    private static final int TRIES = 4;

    /** Adds the annotation that names the GitSync which owns the object. */
    public static ObjectNode withOwner(ObjectNode body, String sync) {
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(MetadataKeys.SYNC, sync);
        return body;
    }

    /** Creates an object, or applies all of {@code body} over one that is not in the inventory, such as a hook. */
    public static ObjectNode create(ApiServer api, String path, ObjectNode body, boolean force, boolean dryRun) {
        if (DuplicateItems.preventApply(body)) {
            String query = "?fieldValidation=Strict&fieldManager=" + ApiServer.MANAGER + (dryRun ? "&dryRun=All" : "");
            return api.create(collectionOf(path) + query, body);
        }
        return apply(api, path, body, force, dryRun);
    }

    /** A server-side apply. Nulls that the server refuses in an apply, but drops from other writes, are left out. */
    public static ObjectNode apply(ApiServer api, String path, ObjectNode body, boolean force, boolean dryRun) {
        if (!CloudKinds.isCustom(ObjectKey.of(body))) {
            BlankFields.dropFromKeys(body);
        }
        try {
            return api.apply(path, body, force, dryRun);
        } catch (ApiException e) {
            List<String> nulls = ApiErrors.nullFields(e);
            if (nulls.isEmpty() || !BlankFields.dropRefusedNulls(body, RejectedFields.NONE.and(nulls))) {
                throw e;
            }
            return api.apply(path, body, force, dryRun);
        }
    }

    /** The object as the API server would store it after the update. */
    ObjectNode dryRun(ObjectState state) {
        return update(state, true, true, () -> {}).answer();
    }

    /** @param beforeTaking runs before a request that can take fields from their owners */
    public Written write(ObjectState state, boolean force, Runnable beforeTaking) {
        return update(state, force, false, beforeTaking);
    }

    /** The apply after a patch, which changes only field ownership. Empty if the manifest cannot be applied. */
    public Optional<ObjectNode> takeOwnership(ObjectState state, boolean force) {
        ObjectNode body = plan(state, RejectedFields.NONE, Json.ABSENT).body();
        return DuplicateItems.preventApply(body)
                ? Optional.empty()
                : Optional.of(apply(api, view.path(), force ? guarded(body) : body, force, false));
    }

    private Written update(ObjectState known, boolean force, boolean dryRun, Runnable beforeTaking) {
        ObjectState state = AdoptedDefaults.mayBlockRemoval(known, target) ? withoutAdoptedDefaults(known) : known;
        JsonNode defaultClass = DefaultIngressClass.isNeeded(state.declared(), target)
                ? DefaultIngressClass.PATH.get(asNew(DefaultIngressClass.probe(target)))
                : Json.ABSENT;
        RejectedFields rejected = RejectedFields.NONE;
        UpdatePlan update = plan(state, rejected, defaultClass);
        if (!update.stuck().isEmpty()) {
            throw ApiException.invalid(update.stuck(), "field is immutable");
        }
        for (int i = 1; ; i++) {
            try {
                if (update.patch().isPresent()) {
                    return new Written(patch(update, rejected, dryRun, beforeTaking), true);
                }
                ObjectNode body = update.body().deepCopy();
                if (force && !dryRun) {
                    beforeTaking.run();
                    guarded(body);
                }
                return new Written(apply(api, view.path(), body, force, dryRun), false);
            } catch (ApiException e) {
                RejectedFields more = ApiErrors.isRetiredVersion(e)
                        ? new RejectedFields(rejected.fields(), RetiredVersions.of(api, view))
                        : rejected.and(ApiErrors.invalidFields(
                                e, _ -> ApiErrors.immutableFields(e).isEmpty()));
                UpdatePlan next = more.equals(rejected) ? update : plan(state, more, defaultClass);
                if (i == TRIES || next.patch().equals(update.patch())) {
                    throw e;
                }
                rejected = more;
                update = next;
            }
        }
    }

    /** If the API server refuses the dry run that shows its defaults, the fields stay kept. */
    private ObjectState withoutAdoptedDefaults(ObjectState state) {
        JsonNode created = asNew(state.declared().tree());
        return created.isMissingNode() ? state : AdoptedDefaults.forget(state, created);
    }

    /** Dry-runs the creation of a manifest under another name. Returns {@link Json#ABSENT} if that is refused. */
    private JsonNode asNew(ObjectNode body) {
        body.withObjectProperty("metadata").put("generateName", "dry-run-").remove("name");
        String path = collectionOf(view.path()) + "?dryRun=All";
        return ApiException.<JsonNode>unless(ApiException::isRefusal, () -> api.create(path, body))
                .orElse(Json.ABSENT);
    }

    static String collectionOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    private ObjectNode patch(UpdatePlan update, RejectedFields known, boolean dryRun, Runnable beforeTaking) {
        requireWellFormed(update.body().deepCopy(), known);
        String path = view.path() + (dryRun ? "?dryRun=All" : "");
        beforeTaking.run();
        return GuardedPatch.send(api, path, update.patch().orElseThrow(), view.version());
    }

    /**
     * A patch silently drops an unknown field and accepts a duplicate port. Whether a commit is refused must not depend
     * on how it is written, so an apply is dry-run first. Only an apply reports a retired version, too.
     */
    private void requireWellFormed(ObjectNode body, RejectedFields known) {
        DuplicateItems.reduceForApply(body);
        try {
            api.apply(view.path(), body, true, true);
        } catch (ApiException e) {
            if (ApiErrors.isMalformedApply(e)
                    || (ApiErrors.isRetiredVersion(e) && known.retiredVersions().isEmpty())) {
                throw e;
            }
        }
    }

    /** A forced apply takes fields from any manager, so it requires the resource version that it was planned for. */
    private ObjectNode guarded(ObjectNode body) {
        body.withObjectProperty("metadata").put("resourceVersion", view.version());
        return body;
    }

    private UpdatePlan plan(ObjectState state, RejectedFields rejected, JsonNode defaultClass) {
        return UpdatePlan.of(
                state, target, Objects.requireNonNull(view.live()), view.context(), sync, rejected, defaultClass);
    }
}
