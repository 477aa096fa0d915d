package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.net.HttpURLConnection;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * Sends a JSON patch whose {@code test} operations say that the object is still as it was seen.
 *
 * <p>The server compares a tested value with its own as text, so the tests are spelled as it would spell them. Older and
 * aggregated servers spell some values otherwise. If a test fails, the patch is therefore sent again with the resource
 * version in the place of the tests. That guard is stricter and depends on no spelling. It comes second only because it
 * seldom passes on an object whose status changes all the time.
 */
public final class GuardedPatch {
    /** The server takes 3 MiB. Past that it may close the connection, and then nothing says that the patch was refused. */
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
            // A failed test is a 422 that names no field. A proxy may take less than the server does.
            if (!(e.isInvalid() && e.causes().isEmpty()) && e.code() != HttpURLConnection.HTTP_ENTITY_TOO_LARGE) {
                throw e;
            }
        }
        return api.jsonPatch(path, withVersion(operations, version));
    }

    /** Empty if the server cannot make these tests. */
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

    /** Only the test of the UID stays. The server checks the version after it has patched whatever it holds by then. */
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

    /** The server's handler panics when it compares a null in a list. */
    private static boolean hasNullItem(JsonNode value) {
        for (JsonNode child : value) {
            if ((value.isArray() && child.isNull()) || hasNullItem(child)) {
                return true;
            }
        }
        return false;
    }
}
