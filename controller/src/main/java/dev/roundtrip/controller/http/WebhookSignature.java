package dev.roundtrip.controller.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/** The value of an {@code X-Hub-Signature-256} header: an HMAC of the raw body. */
record WebhookSignature(String header) {
    private static final String PREFIX = "sha256=";

    static Optional<WebhookSignature> parse(@Nullable String header) {
        return Optional.ofNullable(header)
                .filter(text -> text.matches(PREFIX + "\\p{XDigit}{64}"))
                .map(WebhookSignature::new);
    }

    /** The targets whose token signed the body. The body is hashed once for each distinct token. */
    List<WebhookTarget> verifiedTargets(byte[] body, List<WebhookTarget> targets) {
        Map<String, Boolean> results = new HashMap<>();
        return targets.stream()
                .filter(target ->
                        results.computeIfAbsent(new String(target.token(), ISO_8859_1), token -> verifies(token, body)))
                .toList();
    }

    /** Also tries the token without trailing newlines, which a file often has and the sender's settings cannot hold. */
    private boolean verifies(String token, byte[] body) {
        String trimmed = token.replaceFirst("(?<![\\r\\n])[\\r\\n]++\\z", "");
        return isKey(trimmed) && (signs(trimmed, body) || (!trimmed.equals(token) && signs(token, body)));
    }

    /** HMAC pads a key with zeros, so a key of only zeros equals the empty key and must be refused too. */
    private static boolean isKey(String token) {
        return token.chars().anyMatch(character -> character != 0);
    }

    private boolean signs(String token, byte[] body) {
        HmacUtils hmac = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, token.getBytes(ISO_8859_1));
        return MessageDigest.isEqual(hmac.hmac(body), HexFormat.of().parseHex(header.substring(PREFIX.length())));
    }
}
