package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.node.ObjectNode;

/** Asks the API server whether an identity has a permission, without making the request itself. */
public final class AccessReview {
    private static final String REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

    private AccessReview() {}

    /** An empty {@code name} asks about the whole collection. */
    public static boolean isAllowed(ApiServer api, String verb, ApiResource resource, String namespace, String name) {
        ObjectNode review = Json.object();
        review.putObject("spec")
                .putObject("resourceAttributes")
                .put("verb", verb)
                .put("group", resource.group())
                .put("resource", resource.plural())
                .put("namespace", resource.namespaced() ? namespace : "")
                .put("name", name);
        return api.create(REVIEWS, review).path("status").path("allowed").asBoolean(false);
    }
}
