package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.net.HttpURLConnection;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * Sends a JSON patch whose {@code test} operations check that the object has not changed.
 *
 * <p>The API server compares tested values as text, so they are printed as it would print them. Older and aggregated
 * servers print some values differently. If a test fails, the patch is therefore sent again with the resource version
 * as its precondition. That is only the fallback, because it seldom passes on an object whose status changes often.
 */
public final class GuardedPatch {
    /** The API server accepts 3 MiB. Past that it may close the connection without reporting an error. */
    private static final int MOST_BYTES = 3_000_000;

    private GuardedPatch() {}

    /**
     * @param version the resource version from which the patch was made
     * @throws ApiException a conflict if the object has changed in a way that matters
     */
    public static ObjectNode send(ApiServer api, String path, ArrayNode operations, String version) {
        Optional<ArrayNode> tested = withTestsRespelled(operations);
        try {
            if (tested.isPresent()) {
                return api.jsonPatch(path, tested.get());
            }
        } catch (ApiException e) {
            if (e.isInDoubt()) {
                throw e;
            }
            // A failed test is a 422 that names no field. A 413 means that a proxy has a lower size limit.
            if (!(e.isInvalid() && e.causes().isEmpty()) && e.code() != HttpURLConnection.HTTP_ENTITY_TOO_LARGE) {
                throw e;
            }
        }
        return api.jsonPatch(path, withVersion(operations, version));
    }

    /** Empty if the API server cannot evaluate these tests. */
    static Optional<ArrayNode> withTestsRespelled(ArrayNode operations) {
        ArrayNode respelled = Json.array();
        for (JsonNode operation : operations) {
            JsonNode value = operation.path("value");
            if (!isTest(operation)) {
                respelled.add(operation);
            } else if (hasNullItem(value)) {
                return Optional.empty();
            } else {
                respelled
                        .addObject()
                        .put("op", "test")
                        .put("path", Json.text(operation, "path"))
                        .putRawValue("value", new RawValue(GoJson.print(value)));
            }
        }
        return Json.bytes(respelled).length <= MOST_BYTES ? Optional.of(respelled) : Optional.empty();
    }

    /** Keeps only the test of the UID. The API server checks the resource version after it has applied the patch. */
    static ArrayNode withVersion(ArrayNode operations, String version) {
        ArrayNode guarded = Json.array();
        operations
                .valueStream()
                .filter(operation ->
                        !isTest(operation) || Json.text(operation, "path").equals("/metadata/uid"))
                .forEach(guarded::add);
        guarded.addObject()
                .put("op", "add")
                .put("path", "/metadata/resourceVersion")
                .put("value", version);
        return guarded;
    }

    private static boolean isTest(JsonNode operation) {
        return Json.text(operation, "op").equals("test");
    }

    /** The API server's handler panics when it compares a null in a list. */
    private static boolean hasNullItem(JsonNode value) {
        for (JsonNode child : value) {
            if ((value.isArray() && child.isNull()) || hasNullItem(child)) {
                return true;
            }
        }
        return false;
    }
}
