package dev.roundtrip.e2e.stories.leaks;

import dev.roundtrip.e2e.harness.fixtures.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

/** Makes up secrets from a seed, and remembers them with their routes. */
final class SecretGenerator {
    private static final String LETTERS = "ghjkmnpqrstuvwxyz";
    private static final String ALPHANUMERIC = LETTERS + "GHJKMNPQRSTUVWXYZ23456789";

    /** Pipelines of Helm's. None loses so much of a short secret that the rest could turn up by chance. */
    private static final List<String> PIPES = List.of(
            "toString",
            "b64enc",
            "b64enc | b64enc",
            "b32enc",
            "upper",
            "swapcase",
            "sha1sum",
            "sha256sum | trunc 12",
            "adler32sum",
            "printf \"<%s>\" | html",
            "printf \"%s &\" | urlquery",
            "printf \"db://app:%s@db\" | urlParse | urlJoin",
            "splitList \"\" | reverse | join \"\"",
            "htpasswd \"app\"");

    private static final List<String> EXPANSIONS = List.of("${%s}", "${%s^^}", "${%s:0:5}", "pre${%s}post");

    private final Random random;
    private final Map<String, String> planted = new LinkedHashMap<>();
    private final List<String> pipes = new ArrayList<>();

    SecretGenerator(long seed) {
        this.random = new Random(seed);
    }

    /** From 5 to 15 characters, which is too short for its shape to give it away. */
    String secret(String route) {
        int length = random.nextBoolean() ? 5 : 6 + random.nextInt(10);
        return plant(
                route, text("QWXZ", 1) + text(LETTERS, 1) + (2 + random.nextInt(8)) + text(ALPHANUMERIC, length - 3));
    }

    String plant(String route, String secret) {
        planted.put(secret, route);
        return secret;
    }

    /** Each comes up once before any comes up again. */
    String pipe() {
        if (pipes.isEmpty()) {
            pipes.addAll(PIPES);
            Collections.shuffle(pipes, random);
        }
        return pipes.removeLast();
    }

    String expansion(String variable) {
        return any(EXPANSIONS).formatted(variable);
    }

    /** A secret as an operator might write it. */
    String copy(String secret) {
        return any(List.of(
                secret,
                "login " + secret + " was refused",
                "db://db/shop?tls=1&x=" + secret + "&pool=<5>",
                Values.base64(secret)));
    }

    /** Variables that only their name or their shape gives away. */
    Map<String, String> credentials() {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("STRIPE_KEY", "sk_" + "live_" + token("Stripe", 24));
        variables.put("UPSTREAM", "gh" + "p_" + token("GitHub", 36));
        variables.put("SENTRY_DSN", "https://" + plant("Sentry", text("0123456789abcdef", 32)) + "@errors.test/7");
        variables.put("CHAT", "https://hooks.slack" + ".com/services/T0AAAAAAA/B0AAAAAAA/" + token("webhook", 24));
        variables.put("BLOB", "https://store.test/backup?sig=" + token("signed URL", 14));
        variables.put("ASSERTION", "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiJzaG9wIn0." + token("JWT", 43));
        variables.put("AUTHORIZATION", "Basic " + plant("Basic", Values.base64("app:" + text(LETTERS, 8))));
        variables.put("DB_CREDENTIALS", secret("a credential's name"));
        variables.put("webhookSecret", secret("a credential's name"));
        variables.put("OPAQUE", token("random text", 40));
        return variables;
    }

    /** What an operator writes that must stay readable. */
    Map<String, String> identifiers() {
        Map<String, String> values = new LinkedHashMap<>();
        values.put("network", "vpc-0" + text("0123456789abcdef", 16));
        values.put("role", "arn:aws:iam::123456789012:role/shop-" + text(LETTERS, 6));
        values.put("owner", new UUID(random.nextLong(), random.nextLong()).toString());
        values.put("runs", "registry.test/shop@sha256:" + text("0123456789abcdef", 64));
        values.put("login", "admin");
        values.put("address", "db:5432");
        return values;
    }

    Map<String, String> planted() {
        return planted;
    }

    private String token(String route, int length) {
        return plant(route, text(ALPHANUMERIC, length));
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String text(String alphabet, int length) {
        StringBuilder text = new StringBuilder();
        random.ints(length, 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
        return text.toString();
    }
}
