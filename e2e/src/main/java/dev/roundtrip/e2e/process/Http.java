package dev.roundtrip.e2e.process;

import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** HTTP requests to the servers that run on loopback. */
public final class Http {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    public static HttpRequest.Builder request(URI url) {
        return HttpRequest.newBuilder(url).timeout(Duration.ofMinutes(1));
    }

    /** Whether the URL answers with 200. */
    public static boolean isUp(URI url) {
        return isUp(CLIENT, request(url).timeout(Duration.ofSeconds(10)));
    }

    public static boolean isUp(HttpClient client, HttpRequest.Builder request) {
        try {
            return send(client, request.build(), HttpResponse.BodyHandlers.discarding())
                            .statusCode()
                    == 200;
        } catch (UncheckedIOException _) {
            return false;
        }
    }

    public static HttpResponse<String> send(HttpRequest.Builder request) {
        return send(CLIENT, request.build(), HttpResponse.BodyHandlers.ofString());
    }

    public static <T> HttpResponse<T> send(HttpClient client, HttpRequest request, HttpResponse.BodyHandler<T> body) {
        return Unchecked.get(() -> client.send(request, body));
    }
}
