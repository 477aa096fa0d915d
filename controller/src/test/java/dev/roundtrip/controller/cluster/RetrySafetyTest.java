package dev.roundtrip.controller.cluster;

import static dev.roundtrip.controller.cluster.RetrySafety.Failure.INTERRUPTED;
import static dev.roundtrip.controller.cluster.RetrySafety.Failure.PERSISTENT;
import static dev.roundtrip.controller.cluster.RetrySafety.Failure.UNSENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RetrySafetyTest {
    @Test
    void onlyAClosedConnectionIsWorthAnotherTry() {
        Map<Throwable, RetrySafety.Failure> losses = Map.of(
                new IOException("/127.0.0.1:1: GOAWAY received"), INTERRUPTED,
                new IOException("Stream 7 cancelled", new SocketException("Connection reset")), INTERRUPTED,
                new EOFException("EOF reached while reading"), INTERRUPTED,
                new SSLHandshakeException("Remote host terminated the handshake"), INTERRUPTED,
                new IOException("request not processed by peer"), UNSENT,
                new ConnectException(), PERSISTENT,
                new TimeoutException(), PERSISTENT,
                new SSLHandshakeException("PKIX path building failed", new CertificateException()), PERSISTENT,
                new SSLHandshakeException("Received fatal alert: bad_certificate"), PERSISTENT,
                new IllegalArgumentException("invalid header"), PERSISTENT);
        losses.forEach((failure, loss) -> assertThat(RetrySafety.classify(new ExecutionException(failure)))
                .as("%s", failure)
                .isEqualTo(loss));
    }

    @ParameterizedTest
    @CsvSource({
        "add, /status, '', true",
        "remove, /data/key, '', true",
        "add, /spec/ports/0/name, '', true",
        "test, /spec/ports/0, '', true",
        "add, /spec/ports/1, '', false",
        "add, /spec/ports/-, '', false",
        "remove, /spec/ports/0, '', false",
        "move, /spec/a, '', false",
        "add, /spec/ports/1, ?dryRun=All, true"
    })
    void aPatchIsRepeatedUnlessItShiftsAList(String verb, String pointer, String query, boolean safe) {
        JsonNode patch = Json.array().add(Json.object().put("op", verb).put("path", pointer));
        assertThat(RetrySafety.isSafePatch("/object" + query, patch)).isEqualTo(safe);
    }
}
