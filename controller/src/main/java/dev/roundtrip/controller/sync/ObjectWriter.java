package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.GuardedPatch;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.FoundDefaults;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.plan.Update;
import dev.roundtrip.controller.plan.write.Blanks;
import dev.roundtrip.controller.plan.write.DefaultClass;
import dev.roundtrip.controller.plan.write.Objections;
import dev.roundtrip.controller.plan.write.Repeats;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends a manifest to the server. Dry runs, {@code diff} and real writes all come here, and so make the same requests.
 * An ordinary change is one server-side apply.
 */
final class ObjectWriter {
    /** @param patched whether it took a patch, after which an apply has yet to take ownership of the fields */
    record Written(ObjectNode answer, boolean patched) {}

    /** The server may name a field only once another is out of the way. */
    private static final int TRIES = 4;

    private final ApiServer api;
    private final Turn.View view;
    private final Manifest target;
    private final String sync;

    ObjectWriter(ApiServer api, Turn.View view, Manifest target, String sync) {
        this.api = api;
        this.view = view;
        this.target = target;
        this.sync = sync;
    }

    /** Creates an object, or applies all of {@code body} over one that Roundtrip does not follow, such as a hook's. */
    static ObjectNode create(ApiServer api, String path, ObjectNode body, boolean force, boolean dryRun) {
        if (Repeats.defeatApply(body)) {
            String query = "?fieldValidation=Strict&fieldManager=" + ApiServer.MANAGER + (dryRun ? "&dryRun=All" : "");
            return api.create(collectionOf(path) + query, body);
        }
        return apply(api, path, body, force, dryRun);
    }

    /** A server-side apply, without those nulls that the server refuses here and drops from any other write. */
    static ObjectNode apply(ApiServer api, String path, ObjectNode body, boolean force, boolean dryRun) {
        if (!CloudKinds.isCustom(ObjectKey.of(body))) {
            Blanks.dropFromKeys(body);
        }
        try {
            return api.apply(path, body, force, dryRun);
        } catch (ApiException e) {
            List<String> nulls = fieldsOf(e, cause -> cause.message().contains("\"null\""));
            if (nulls.isEmpty() || !Blanks.dropRefusedNulls(body, Objections.NONE.and(nulls))) {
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
    Written write(ObjectState state, boolean force, Runnable beforeTaking) {
        return update(state, force, false, beforeTaking);
    }

    /** The apply that follows a patch, and changes only who owns what. Empty for a manifest that no apply can carry. */
    Optional<ObjectNode> takeOwnership(ObjectState state, boolean force) {
        ObjectNode body = plan(state, Objections.NONE, Json.ABSENT).body();
        return Repeats.defeatApply(body)
                ? Optional.empty()
                : Optional.of(apply(api, view.path(), force ? guarded(body) : body, force, false));
    }

    private Written update(ObjectState known, boolean force, boolean dryRun, Runnable beforeTaking) {
        ObjectState state = FoundDefaults.mayBeInTheWay(known, target) ? withoutFoundDefaults(known) : known;
        JsonNode defaultClass = DefaultClass.isDue(state.declared(), target)
                ? DefaultClass.PATH.get(asNew(DefaultClass.probe(target)))
                : Json.ABSENT;
        Objections objections = Objections.NONE;
        Update update = plan(state, objections, defaultClass);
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
                Objections more = isAboutRetiredVersion(e)
                        ? new Objections(objections.fields(), RetiredVersions.of(api, view))
                        : objections.and(fieldsOf(e, _ -> !Diagnosis.isAboutImmutability(e)));
                Update next = more.equals(objections) ? update : plan(state, more, defaultClass);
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
        return created.isMissingNode() ? state : FoundDefaults.forget(state, created);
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

    private ObjectNode patch(Update update, Objections known, boolean dryRun, Runnable beforeTaking) {
        requireWellFormed(update.body().deepCopy(), known);
        String path = view.path() + (dryRun ? "?dryRun=All" : "");
        beforeTaking.run();
        return GuardedPatch.send(api, path, update.patch().orElseThrow(), view.version());
    }

    /**
     * A patch would drop an unknown field in silence and take a repeated port. Whether a commit is refused for these must
     * not depend on how it is written, so an apply is asked. Only an apply tells of a retired version, too.
     */
    private void requireWellFormed(ObjectNode body, Objections known) {
        Repeats.fitApply(body);
        try {
            api.apply(view.path(), body, true, true);
        } catch (ApiException e) {
            if (e.text().startsWith("failed to create typed patch object")
                    || (isAboutRetiredVersion(e) && known.retiredVersions().isEmpty())) {
                throw e;
            }
        }
    }

    private static boolean isAboutRetiredVersion(ApiException refusal) {
        return refusal.text().contains("convert CR to an invalid group/version");
    }

    /** A forced apply takes fields from anybody, so it must name the version whose changes have been judged. */
    private ObjectNode guarded(ObjectNode body) {
        body.withObjectProperty("metadata").put("resourceVersion", view.version());
        return body;
    }

    private Update plan(ObjectState state, Objections objections, JsonNode defaultClass) {
        return Update.of(
                state, target, Objects.requireNonNull(view.live()), view.context(), sync, objections, defaultClass);
    }

    private static List<String> fieldsOf(ApiException refusal, Predicate<ApiException.Cause> which) {
        return refusal.isInvalid()
                ? refusal.causes().stream()
                        .filter(which)
                        .map(ApiException.Cause::field)
                        .toList()
                : List.of();
    }
}
