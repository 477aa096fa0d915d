package dev.roundtrip.e2e.harness.replicas;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.process.ControllerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** What a kubelet or Prometheus does to a controller. */
public final class Replicas {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private Replicas() {}

    /** The status code, a space, and the body. */
    public static String get(ControllerProcess replica, String path) {
        var request = HttpRequest.newBuilder(replica.url(path)).timeout(Duration.ofMinutes(1));
        try {
            var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return response.statusCode() + " " + response.body().strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public static void awaitExit(ControllerProcess replica) {
        eventually(() -> assertThat(replica.isAlive()).as("the replica runs").isFalse());
    }
}
