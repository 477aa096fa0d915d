package dev.roundtrip.renderer.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Extracts the secret values that redaction looks for. */
public final class SecretValues {
    public static final String SOPS_CIPHERTEXT = "ENC[AES256_GCM,";

    private SecretValues() {}

    public static boolean hasSopsMetadata(JsonNode document) {
        return document.path("sops").has("mac");
    }

    /** All text and numbers in {@code tree}. */
    public static Stream<String> scalars(JsonNode tree) {
        if (tree.isContainer()) {
            return tree.valueStream().flatMap(SecretValues::scalars);
        }
        return tree.isString() || tree.isNumber()
                ? Stream.of(tree.asString()).filter(text -> !text.isBlank())
                : Stream.empty();
    }

    /** The decoded values of a Secret. Any other object has none. */
    public static Stream<String> ofSecret(JsonNode object) {
        if (!ObjectKey.of(object).isSecret()) {
            return Stream.empty();
        }
        return Stream.concat(
                        scalars(object.path("stringData")),
                        Json.strings(object.path("data")).values().stream().map(SecretValues::decoded))
                .filter(text -> !text.isBlank());
    }

    /** A Secret's value and, if that is a Docker config, its logins, which it holds only encoded. */
    public static Stream<String> withLogins(String value) {
        return value.contains("\"auth")
                ? Stream.concat(Stream.of(value), DockerConfig.of(value).secrets())
                : Stream.of(value);
    }

    /**
     * Returns the bytes as text if they are UTF-8. Otherwise it returns base64, the only form in which a manifest can
     * hold them.
     */
    public static String ofBytes(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return Arrays.equals(text.getBytes(UTF_8), bytes)
                ? text
                : Base64.getEncoder().encodeToString(bytes);
    }

    /** Decodes a value of a Secret's {@code data}. Invalid base64 is returned unchanged. */
    public static String decoded(String base64) {
        try {
            return ofBytes(Base64.getDecoder().decode(base64.replaceAll("[\r\n]", "")));
        } catch (IllegalArgumentException _) {
            return base64;
        }
    }
}
