package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import tools.jackson.databind.node.ObjectNode;

/**
 * How to reach one cluster, and as whom.
 *
 * @param context its name, or in a Pod the server's address
 */
public record ResolvedContext(String context, Endpoint endpoint, CredentialSource login, Impersonation impersonation) {
    /** A program that is given a credential cannot renew it. */
    private static final Duration TIME_FOR_A_PROGRAM = Duration.ofSeconds(30);

    /** A kubeconfig for a program that may run no credential plugin and read none of our files. */
    public String selfContained(Impersonation as) {
        ObjectNode user = Json.object();
        login.validFor(TIME_FOR_A_PROGRAM).writeTo(user);
        as.writeTo(user);
        ObjectNode file =
                Json.object().put("apiVersion", "v1").put("kind", "Config").put("current-context", "only");
        file.putArray("clusters").addObject().put("name", "only").set("cluster", endpoint.fields());
        file.putArray("users").addObject().put("name", "only").set("user", user);
        file.putArray("contexts")
                .addObject()
                .put("name", "only")
                .putObject("context")
                .put("cluster", "only")
                .put("user", "only");
        return Json.print(file);
    }
}
