package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.GitException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to log in to a Git server, how to recognise it, and what to sign commits for it with. Equal by value. */
public final class Credentials {
    /** Each with its names in a Secret, which are Flux's. */
    public enum Key {
        USERNAME("username"),
        PASSWORD("password"),
        BEARER_TOKEN("bearerToken"),
        AUTHORITIES("ca.crt", "caFile"),
        IDENTITY("identity", "ssh-privatekey"),
        KNOWN_HOSTS("known_hosts"),
        APP_ID("githubAppID", "githubAppClientID"),
        APP_INSTALLATION("githubAppInstallationID"),
        APP_OWNER("githubAppInstallationOwner"),
        APP_KEY("githubAppPrivateKey"),
        APP_URL("githubAppBaseURL"),
        SIGNING_KEY("", ""),
        SIGNING_PASSWORD("", "");

        private final String name;
        private final String alias;

        Key(String name) {
            this(name, name);
        }

        Key(String name, String alias) {
            this.name = name;
            this.alias = alias;
        }
    }

    public static final Credentials NONE = new Credentials(Map.of());

    /** GitHub's app tokens need this name; with other tokens, servers accept any. */
    private static final String TOKEN_USER = "x-access-token";

    private final Map<Key, String> values = new EnumMap<>(Key.class);

    private Credentials(Map<Key, String> given) {
        values.putAll(given);
        values.values().removeIf(String::isEmpty);
    }

    /** Reads a Secret's decoded data. Over HTTP a GitHub App goes first, then a password, then a bearer token. */
    public static Credentials fromSecret(Map<String, byte[]> data) {
        Map<Key, String> values = new EnumMap<>(Key.class);
        for (Key key : Key.values()) {
            String value = text(data, key.name);
            values.put(key, value.isEmpty() ? text(data, key.alias) : value);
        }
        return new Credentials(values);
    }

    private static String text(Map<String, byte[]> data, String key) {
        byte[] value = data.get(key);
        return value == null ? "" : new String(value, UTF_8).replaceFirst("(?<![\\r\\n])[\\r\\n]++\\z", "");
    }

    /**
     * These credentials, under which commits are signed with the {@code identity} of another Secret.
     *
     * @throws GitException if that has none
     */
    public Credentials withSigningKey(Map<String, byte[]> data) throws GitException {
        Credentials signer = fromSecret(data);
        if (!signer.has(Key.IDENTITY)) {
            throw new GitException(
                    "The Secret of state.signingKeyRef has no key identity. Put an SSH private key there.");
        }
        return with(Key.SIGNING_KEY, signer.get(Key.IDENTITY)).with(Key.SIGNING_PASSWORD, signer.get(Key.PASSWORD));
    }

    /** The empty string if there is none. */
    public String get(Key key) {
        return values.getOrDefault(key, "");
    }

    public boolean has(Key key) {
        return values.containsKey(key);
    }

    private Credentials with(Key key, String value) {
        Map<Key, String> more = new EnumMap<>(values);
        more.put(key, value);
        return new Credentials(more);
    }

    public boolean isGitHubApp() {
        return Stream.of(Key.APP_ID, Key.APP_INSTALLATION, Key.APP_OWNER, Key.APP_KEY)
                .anyMatch(this::has);
    }

    /** These credentials for HTTP, with what they lack taken from a URL's user info. */
    Credentials withUrlLogin(String urlUser, String urlPassword) {
        // Beside an SSH key and without a user name, the password is the key's passphrase, which no server may see.
        Credentials own = has(Key.IDENTITY) && !has(Key.USERNAME) ? with(Key.PASSWORD, "") : this;
        if (own.has(Key.BEARER_TOKEN) && !own.has(Key.PASSWORD)) {
            return own.with(Key.IDENTITY, "");
        }
        return own.with(Key.IDENTITY, "")
                .with(Key.USERNAME, own.has(Key.USERNAME) ? own.get(Key.USERNAME) : urlUser)
                .with(Key.PASSWORD, own.has(Key.PASSWORD) ? own.get(Key.PASSWORD) : urlPassword);
    }

    /** What is left for HTTP of credentials that are used over SSH. */
    public Credentials withoutSsh() {
        return with(Key.IDENTITY, "").with(Key.PASSWORD, "").with(Key.USERNAME, "");
    }

    public Credentials withoutLogin() {
        return NONE.with(Key.AUTHORITIES, get(Key.AUTHORITIES));
    }

    Credentials withToken(String token) {
        return withoutLogin().with(Key.PASSWORD, token);
    }

    /** The value of the Authorization header. */
    Optional<String> authorization() {
        if (!has(Key.PASSWORD) && has(Key.BEARER_TOKEN)) {
            return Optional.of("Bearer " + get(Key.BEARER_TOKEN));
        }
        return has(Key.USERNAME) || has(Key.PASSWORD) ? Optional.of("Basic " + basic()) : Optional.empty();
    }

    private String basic() {
        String login = (has(Key.USERNAME) ? get(Key.USERNAME) : TOKEN_USER) + ":" + get(Key.PASSWORD);
        return Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    /** Masks these credentials in text that a server or a library wrote. */
    String mask(String text) {
        String masked = text;
        for (String secret :
                List.of(basic(), get(Key.BEARER_TOKEN), get(has(Key.PASSWORD) ? Key.PASSWORD : Key.USERNAME))) {
            masked = secret.isEmpty() ? masked : masked.replace(secret, "***");
        }
        return masked;
    }

    /** Queued commits are found again by a digest of this list, so a key that is not used must not change it. */
    List<String> values() {
        List<String> all = new ArrayList<>();
        for (Key key : Key.values()) {
            if (key.compareTo(Key.AUTHORITIES) <= 0) {
                all.add(get(key));
            } else if (has(key)) {
                all.add(key + "=" + get(key));
            }
        }
        return all;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Credentials that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return equals(NONE) ? "Credentials[none]" : "Credentials[hidden]";
    }
}
