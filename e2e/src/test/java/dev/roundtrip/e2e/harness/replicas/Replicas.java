package dev.roundtrip.e2e.harness.replicas;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Http;

/** Probes a controller process, as a kubelet or Prometheus does. */
public final class Replicas {

    private Replicas() {}

    /** Returns the status code, a space, and the body. */
    public static String get(ControllerProcess replica, String path) {
        var response = Http.send(Http.request(replica.url(path)));
        return response.statusCode() + " " + response.body().strip();
    }

    public static void awaitExit(ControllerProcess replica) {
        eventually(() -> assertThat(replica.isAlive()).as("the replica runs").isFalse());
    }
}
