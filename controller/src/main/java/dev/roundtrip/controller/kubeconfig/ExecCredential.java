package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Reads a credential plugin's answer. */
final class ExecCredential {
    private ExecCredential() {}

    /** @param printed makes the error for what the plugin printed instead */
    static IssuedCredential parse(byte[] output, String apiVersion, Function<String, KubeconfigException> printed) {
        JsonNode answer;
        try {
            answer = YamlReader.read("", output);
        } catch (YamlException _) {
            answer = Json.ABSENT;
        }
        if (!answer.path("status").isObject()) {
            throw printed.apply("no ExecCredential with a status. Check that it prints that alone on standard output");
        }
        if (!Json.text(answer, "apiVersion").equals(apiVersion)) {
            throw printed.apply("another apiVersion than the kubeconfig's " + apiVersion
                    + ". Update the plugin, or have it write the kubeconfig again");
        }
        JsonNode status = answer.path("status");
        String token = Json.text(status, "token").strip();
        String chain = Json.text(status, "clientCertificateData");
        String key = Json.text(status, "clientKeyData");
        boolean certified = !chain.isEmpty() || !key.isEmpty();
        if (!Credential.fitsInHeader(token) || (token.isEmpty() && !certified)) {
            throw printed.apply("neither a usable token nor a client certificate. Log in with it again");
        }
        Optional<ClientCertificate> certificate =
                certified ? Optional.of(new ClientCertificate(chain, key, printed)) : Optional.empty();
        try {
            return new IssuedCredential(
                    new Credential(token, "", "", certificate),
                    status.hasNonNull("expirationTimestamp")
                            ? OffsetDateTime.parse(Json.text(status, "expirationTimestamp"))
                                    .toInstant()
                            : Instant.MAX);
        } catch (DateTimeParseException _) {
            throw printed.apply("an expirationTimestamp that is no RFC 3339 time. Update the plugin");
        }
    }
}
