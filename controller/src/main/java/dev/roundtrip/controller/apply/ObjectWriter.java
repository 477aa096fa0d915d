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
public final class ObjectWriter {
    /** @param patched whether it took a patch, after which an apply has yet to take ownership of the fields */
    public record Written(ObjectNode answer, boolean patched) {}

    /** The server may name a field only once another is out of the way. */
    private static final int TRIES = 4;

    private final ApiServer api;
    private final WriteView view;
    private final Manifest target;
    private final String sync;

    public ObjectWriter(ApiServer api, WriteView view, Manifest target, String sync) {
        this.api = api;
        this.view = view;
        this.target = target;
        this.sync = sync;
    }

    /** Adds the annotation that names the GitSync which owns the object. */
    public static ObjectNode withOwner(ObjectNode body, String sync) {
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(MetadataKeys.SYNC, sync);
        return body;
    }
    /** Creates an object, or applies all of {@code body} over one that Roundtrip does not follow, such as a hook's. */
    public static ObjectNode create(ApiServer api, String path, ObjectNode body, boolean force, boolean dryRun) {
        if (DuplicateItems.preventApply(body)) {
            String query = "?fieldValidation=Strict&fieldManager=" + ApiServer.MANAGER + (dryRun ? "&dryRun=All" : "");
            return api.create(collectionOf(path) + query, body);
        }
        return apply(api, path, body, force, dryRun);
    }

    /** A server-side apply, without those nulls that the server refuses here and drops from any other write. */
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

    /** What the server would make of the update. */
    ObjectNode dryRun(ObjectState state) {
        return update(state, true, true, () -> {}).answer();
    }

    /** @param beforeTaking runs before a request that can take fields from their owners */
    public Written write(ObjectState state, boolean force, Runnable beforeTaking) {
        return update(state, force, false, beforeTaking);
    }

    /** The apply that follows a patch, and changes only who owns what. Empty for a manifest that no apply can carry. */
    public Optional<ObjectNode> takeOwnership(ObjectState state, boolean force) {
        ObjectNode body = plan(state, RejectedFields.NONE, Json.ABSENT).body();
        return DuplicateItems.preventApply(body)
                ? Optional.empty()
                : Optional.of(apply(api, view.path(), force ? guarded(body) : body, force, false));
    }

    private Written update(ObjectState known, boolean force, boolean dryRun, Runnable beforeTaking) {
        ObjectState state = AdoptedDefaults.mayBlockRemoval(known, target) ? withoutFoundDefaults(known) : known;
        JsonNode defaultClass = DefaultIngressClass.isNeeded(state.declared(), target)
                ? DefaultIngressClass.PATH.get(asNew(DefaultIngressClass.probe(target)))
                : Json.ABSENT;
        RejectedFields objections = RejectedFields.NONE;
        UpdatePlan update = plan(state, objections, defaultClass);
        if (!update.stuck().isEmpty()) {
            throw ApiException.invalid(update.stuck(), "field is immutable");
        }
        for (int i = 1; ; i++) {
            try {
                if (update.patch().isPresent()) {
                    return new Written(patch(update, objections, dryRun, beforeTaking), true);
                }
                ObjectNode body = update.body().deepCopy();
                if (force && !dryRun) {
                    beforeTaking.run();
                    guarded(body);
                }
                return new Written(apply(api, view.path(), body, force, dryRun), false);
            } catch (ApiException e) {
                RejectedFields more = ApiErrors.isRetiredVersion(e)
                        ? new RejectedFields(objections.fields(), RetiredVersions.of(api, view))
                        : objections.and(ApiErrors.invalidFields(
                                e, _ -> ApiErrors.immutableFields(e).isEmpty()));
                UpdatePlan next = more.equals(objections) ? update : plan(state, more, defaultClass);
                if (i == TRIES || next.patch().equals(update.patch())) {
                    throw e;
                }
                objections = more;
                update = next;
            }
        }
    }

    /** If the server will not say what its defaults are, the fields stay kept. */
    private ObjectState withoutFoundDefaults(ObjectState state) {
        JsonNode created = asNew(state.declared().tree());
        return created.isMissingNode() ? state : AdoptedDefaults.forget(state, created);
    }

    /** What the server would make of a manifest under another name, or {@link Json#ABSENT} if it refuses. */
    private JsonNode asNew(ObjectNode twin) {
        twin.withObjectProperty("metadata").put("generateName", "dry-run-").remove("name");
        try {
            return api.create(collectionOf(view.path()) + "?dryRun=All", twin);
        } catch (ApiException e) {
            if (!e.isRefusal()) {
                throw e;
            }
            return Json.ABSENT;
        }
    }

    private static String collectionOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    private ObjectNode patch(UpdatePlan update, RejectedFields known, boolean dryRun, Runnable beforeTaking) {
        requireWellFormed(update.body().deepCopy(), known);
        String path = view.path() + (dryRun ? "?dryRun=All" : "");
        beforeTaking.run();
        return GuardedPatch.send(api, path, update.patch().orElseThrow(), view.version());
    }

    /**
     * A patch would drop an unknown field in silence and take a repeated port. Whether a commit is refused for these must
     * not depend on how it is written, so an apply is asked. Only an apply tells of a retired version, too.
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

    /** A forced apply takes fields from anybody, so it must name the version whose changes have been judged. */
    private ObjectNode guarded(ObjectNode body) {
        body.withObjectProperty("metadata").put("resourceVersion", view.version());
        return body;
    }

    private UpdatePlan plan(ObjectState state, RejectedFields objections, JsonNode defaultClass) {
        return UpdatePlan.of(
                state, target, Objects.requireNonNull(view.live()), view.context(), sync, objections, defaultClass);
    }
}
