package dev.roundtrip.e2e.sandbox;

import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Http;
import dev.roundtrip.renderer.manifest.Json;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.apache.commons.codec.digest.HmacUtils;
import tools.jackson.databind.node.ObjectNode;

/** Delivers push events for the branch {@code main} to the controller, signed with {@code token} as GitHub signs them. */
public record Webhook(ControllerProcess controller, String token) {

    /** Returns the controller's status code. */
    public int push(String repositoryUrl, String revision) {
        return deliver("application/json", event(repositoryUrl, revision));
    }

    /** The same as a form, which is GitHub's default. */
    public int pushAsForm(String repositoryUrl, String revision) {
        return deliver(
                "application/x-www-form-urlencoded",
                "payload=" + URLEncoder.encode(event(repositoryUrl, revision), StandardCharsets.UTF_8));
    }

    private static String event(String repositoryUrl, String revision) {
        ObjectNode event = Json.object().put("ref", "refs/heads/main").put("after", revision);
        event.putObject("repository").put("clone_url", repositoryUrl).put("default_branch", "main");
        return Json.print(event);
    }

    private int deliver(String type, String body) {
        HttpRequest request = Http.request(controller.url("/webhook/github"))
                .header("Content-Type", type)
                .header("X-GitHub-Event", "push")
                .header("X-GitHub-Delivery", UUID.randomUUID().toString())
                .header("X-Hub-Signature-256", "sha256=" + new HmacUtils("HmacSHA256", token).hmacHex(body))
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        try (var http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            return Http.send(http, request, HttpResponse.BodyHandlers.discarding())
                    .statusCode();
        }
    }
}
