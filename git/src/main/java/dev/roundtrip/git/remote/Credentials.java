package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.Urls;
import dev.roundtrip.git.signing.SshKey;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Secret's settings for a Git server: the login, what to verify the server by, and the key that signs commits. */
public final class Credentials {
    /** Each lists its names in a Secret, which are Flux's. The constants' names are part of a stored digest. */
    enum Key {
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
        SIGNING_KEY,
        SIGNING_PASSWORD;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> names;

        Key(String... names) {
            this.names = List.of(names);
        }
    }

    public static final Credentials NONE = new Credentials(Map.of());

    /** A GitHub App's token needs this user name. With other tokens, servers accept any name. */
    private static final String TOKEN_USER = "x-access-token";

    private final Map<Key, String> values = new EnumMap<>(Key.class);

    private Credentials(Map<Key, String> given) {
        values.putAll(given);
        values.values().removeIf(String::isEmpty);
    }

    /** Reads a Secret's decoded data. Over HTTP the order of precedence is GitHub App, password, bearer token. */
    public static Credentials fromSecret(Map<String, byte[]> data) {
        Map<Key, String> values = new EnumMap<>(Key.class);
        for (Key key : Key.values()) {
            key.names.stream()
                    .map(name -> text(data.get(name)))
                    .filter(value -> !value.isEmpty())
                    .forEachOrdered(value -> values.putIfAbsent(key, value));
        }
        return new Credentials(values);
    }

    private static String text(byte @Nullable [] value) {
        return value == null ? "" : new String(value, UTF_8).replaceFirst("(?<![\\r\\n])[\\r\\n]++\\z", "");
    }

    /**
     * Adds the {@code identity} of another Secret as the key that signs commits.
     *
     * @throws GitException if that Secret has no identity
     */
    public Credentials withSigningKey(Map<String, byte[]> data) throws GitException {
        Credentials signer = fromSecret(data);
        if (!signer.has(Key.IDENTITY)) {
            throw new GitException(
                    "The Secret of state.signingKeyRef has no key identity. Put an SSH private key there.");
        }
        return with(Key.SIGNING_KEY, signer.get(Key.IDENTITY)).with(Key.SIGNING_PASSWORD, signer.get(Key.PASSWORD));
    }

    public Optional<SshKey> signingKey() {
        String subject = "The identity in the Secret of state.signingKeyRef";
        return Optional.ofNullable(values.get(Key.SIGNING_KEY))
                .map(key -> new SshKey(key, get(Key.SIGNING_PASSWORD), subject));
    }

    /** The empty string if there is none. */
    String get(Key key) {
        return values.getOrDefault(key, "");
    }

    boolean has(Key key) {
        return values.containsKey(key);
    }

    Credentials with(Key key, String value) {
        Map<Key, String> more = new EnumMap<>(values);
        more.put(key, value);
        return new Credentials(more);
    }

    public boolean isGitHubApp() {
        return Stream.of(Key.APP_ID, Key.APP_INSTALLATION, Key.APP_OWNER, Key.APP_KEY)
                .anyMatch(this::has);
    }

    /** Prepares these credentials for HTTP. A missing user name or password is taken from the URL. */
    Credentials withUrlLogin(String urlUser, String urlPassword) {
        // With an SSH key and no user name, the password is the key's passphrase, which must not be sent.
        Credentials own = has(Key.IDENTITY) && !has(Key.USERNAME) ? with(Key.PASSWORD, "") : this;
        own = own.with(Key.IDENTITY, "");
        if (own.has(Key.BEARER_TOKEN) && !own.has(Key.PASSWORD)) {
            return own;
        }
        return own.with(Key.USERNAME, own.values.getOrDefault(Key.USERNAME, urlUser))
                .with(Key.PASSWORD, own.values.getOrDefault(Key.PASSWORD, urlPassword));
    }

    /** Removes the SSH key with its user and passphrase, for calls to the HTTP API of an SSH remote's host. */
    public Credentials withoutSsh() {
        return with(Key.IDENTITY, "").with(Key.PASSWORD, "").with(Key.USERNAME, "");
    }

    public Credentials withoutLogin() {
        return NONE.with(Key.AUTHORITIES, get(Key.AUTHORITIES));
    }

    /** The password, or else the bearer token. */
    public Optional<String> token() {
        return Optional.ofNullable(values.getOrDefault(Key.PASSWORD, values.get(Key.BEARER_TOKEN)));
    }

    /** The value of the Authorization header. */
    public Optional<String> authorization() {
        if (!has(Key.PASSWORD) && has(Key.BEARER_TOKEN)) {
            return Optional.of("Bearer " + get(Key.BEARER_TOKEN));
        }
        return has(Key.USERNAME) || has(Key.PASSWORD) ? Optional.of(basicAuth()) : Optional.empty();
    }

    private String basicAuth() {
        return Urls.basicAuth(values.getOrDefault(Key.USERNAME, TOKEN_USER), get(Key.PASSWORD));
    }

    /** Masks these credentials in text that a server or a library wrote. */
    public String mask(String text) {
        String encoded = basicAuth().substring("Basic ".length());
        String masked = text;
        for (String secret :
                List.of(encoded, get(Key.BEARER_TOKEN), values.getOrDefault(Key.PASSWORD, get(Key.USERNAME)))) {
            masked = secret.isEmpty() ? masked : masked.replace(secret, "***");
        }
        return masked;
    }

    /** Queued commits are stored under a digest of this list, so adding an unused key must not change it. */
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
