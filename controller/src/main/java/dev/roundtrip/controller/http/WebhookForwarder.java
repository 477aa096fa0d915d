package dev.roundtrip.controller.http;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes a delivery on to the leader of every shard, unchanged, so that it may reach any replica. Each verifies it. */
final class WebhookForwarder {
    /** Marks a delivery that is not passed on again. */
    static final String FORWARDED = "X-Roundtrip-Forwarded";

    private static final Logger LOG = LoggerFactory.getLogger(WebhookForwarder.class);
    private static final Pattern ADDRESS = Pattern.compile("(\\[[0-9a-fA-F:.]+]|[A-Za-z0-9.-]+):\\d{1,5}");

    /** GitHub gives up after ten seconds. */
    private static final Duration PATIENCE = Duration.ofSeconds(7);

    /** Made on first use, since a lone controller needs none. */
    private static final class Client {
        static final HttpClient HTTP = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(PATIENCE.dividedBy(2))
                .build();
    }

    private final Supplier<Map<String, String>> leaders;

    WebhookForwarder(Supplier<Map<String, String>> leaders) {
        this.leaders = leaders;
    }

    /** The most telling of all answers. The sender is not kept waiting once any replica has begun a fetch. */
    TextResponse forward(TextResponse own, @Nullable String event, WebhookSignature signature, byte[] body) {
        if (own.equals(WebhookHandler.FETCHING)) {
            Thread.startVirtualThread(() -> best(own, event, signature, body));
            return own;
        }
        return best(own, event, signature, body);
    }

    private TextResponse best(TextResponse own, @Nullable String event, WebhookSignature signature, byte[] body) {
        List<CompletableFuture<TextResponse>> answers = leaders.get().entrySet().stream()
                .map(leader -> send(leader.getKey(), leader.getValue(), event, signature, body))
                .toList();
        CompletableFuture<TextResponse> first = new CompletableFuture<>();
        for (CompletableFuture<TextResponse> answer : answers) {
            var _ = answer.thenApply(each -> each.equals(WebhookHandler.FETCHING) && first.complete(each));
        }
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenApply(_ -> Stream.concat(Stream.of(own), answers.stream().map(CompletableFuture::join))
                        .min(Comparator.comparingInt(WebhookForwarder::rank))
                        .orElse(own))
                .applyToEither(first, answer -> answer)
                .join();
    }

    /** A shard that knows nothing of the repository cannot verify the delivery, which says least. */
    private static int rank(TextResponse answer) {
        if (answer.equals(WebhookHandler.FETCHING)) {
            return 0;
        }
        if (WebhookHandler.isUnverified(answer)) {
            return 4;
        }
        return switch (answer.status()) {
            case 202 -> 2;
            case 400 -> 3;
            default -> 1;
        };
    }

    private static CompletableFuture<TextResponse> send(
            String lease, String address, @Nullable String event, WebhookSignature signature, byte[] body) {
        if (!ADDRESS.matcher(address).matches()) {
            return CompletableFuture.completedFuture(
                    new TextResponse(503, "Lease " + lease + " has no leader. The next one fetches every source."));
        }
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + address + "/webhook/github"))
                .timeout(PATIENCE)
                .header(FORWARDED, "true")
                .header("X-Hub-Signature-256", signature.header())
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        if (event != null) {
            request.header("X-GitHub-Event", event.matches("[\\w -]+") ? event : "other");
        }
        return Client.HTTP
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response ->
                        new TextResponse(response.statusCode(), response.body().strip()))
                .exceptionally(failure -> {
                    LOG.warn(
                            "A webhook did not reach the holder of Lease {} at {}: {}",
                            lease,
                            address,
                            failure.getMessage());
                    return new TextResponse(
                            503,
                            "The holder of Lease " + lease
                                    + " cannot be reached. A new leader fetches every source; otherwise polling will find the push.");
                });
    }
}
