package dev.roundtrip.writeback.secret;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** How unlikely a secret's value is to occur by chance. The rarer it is, the more places it is masked in. */
public enum Rarity {
    /** Such as {@code admin}, {@code 5432} or {@code true}. It is masked only where the render put it. */
    ORDINARY,
    /** One word, or a short number. */
    WORD,
    /** Such as {@code hunter2}, but also a host's name, an account's number or a UUID. */
    DISTINCT,
    /** Too unusual to be part of a name or an identifier. */
    UNIQUE;

    private static final int SHORTEST = 4;
    private static final int LONG = 16;

    private static final Set<String> COMMON = Set.of("""
            true false null none enabled disabled auto always never optional required require prefer disable allow deny \
            admin administrator root user users guest owner operator system default public private internal external \
            local localhost cluster namespace secret secrets password username token value name data config server client \
            service master main primary replica standard basic bearer opaque oauth oauth2 oidc ldap plain json yaml text \
            http https grpc smtp utf8 utf-8 postgres postgresql mysql mariadb redis mongodb kafka rabbitmq elastic nginx \
            database cache production prod staging stage development test testing demo debug info warn warning error \
            ready running pending active available healthy degraded progressing failed succeeded unknown applied \
            deploy deployed deployment commit branch state status source chart roundtrip kubernetes kubectl \
            0.0.0.0 127.0.0.1 1433 1521 2379 3000 3306 4222 5000 5432 5671 5672 6379 6443 8000 8080 8081 8200 8443 8888 \
            9000 9090 9092 9093 9100 9200 9300 11211 15672 26379 27017 1000 1001 1024 3600 65532 65534""".split(" ", -1));

    private static final Pattern QUANTITY = Pattern.compile("[0-9]{1,4}(?:ms|[smh]|[KMGT]i)");
    private static final Pattern ONE_WORD = Pattern.compile("[0-9]{1,5}|[A-Z]?[a-z]{1,15}|[A-Z]{1,15}");
    private static final Pattern NAME_LIKE = Pattern.compile("[a-z0-9._/:-]++");
    private static final Pattern SCRAMBLED = Pattern.compile("(?=.{5,7}$)(?=.*[a-z])(?=.+[A-Z]).*[0-9].*");
    private static final Pattern LONG_RUN = Pattern.compile("[a-z0-9]{20}");

    public static Rarity of(String secret) {
        String value = secret.strip();
        if (value.length() < SHORTEST
                || (value.length() < LONG && COMMON.contains(value.toLowerCase(Locale.ROOT)))
                || QUANTITY.matcher(value).matches()) {
            return ORDINARY;
        }
        if (ONE_WORD.matcher(value).matches()) {
            return WORD;
        }
        boolean nameLike =
                NAME_LIKE.matcher(value).matches() && !LONG_RUN.matcher(value).find();
        return nameLike || (value.length() < 8 && !isScrambled(value)) || Identifiers.isOne(value) ? DISTINCT : UNIQUE;
    }

    /** Such as {@code k7Q2x}: short, but unlike {@code Shop2} it cannot be part of a word or a name. */
    static boolean isScrambled(String value) {
        return SCRAMBLED.matcher(value).matches();
    }

    public boolean isAtLeast(Rarity other) {
        return compareTo(other) >= 0;
    }
}
