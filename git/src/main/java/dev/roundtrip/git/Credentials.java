package dev.roundtrip.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to log in to a Git server, and which private certificate authority to trust. Equal by value. */
public final class Credentials {
    public static final Credentials NONE = new Credentials("", "", "", "");

    /** GitHub's app tokens need this name; with other tokens, servers accept any. */
    private static final String TOKEN_USER = "x-access-token";

    private final String username;
    private final String password;
    private final String bearerToken;
    private final String authorities;

    private Credentials(String username, String password, String bearerToken, String authorities) {
        this.username = username;
        this.password = password;
        this.bearerToken = bearerToken;
        this.authorities = authorities;
    }

    /**
     * Reads Flux's keys from a Secret's decoded data: {@code username}, {@code password}, {@code bearerToken} and {@code
     * ca.crt} (or {@code caFile}). A password goes before a bearer token.
     */
    public static Credentials fromSecret(Map<String, byte[]> data) {
        String authorities = text(data, "ca.crt");
        return new Credentials(
                text(data, "username"),
                text(data, "password"),
                text(data, "bearerToken"),
                authorities.isEmpty() ? text(data, "caFile") : authorities);
    }

    private static String text(Map<String, byte[]> data, String key) {
        byte[] value = data.get(key);
        return value == null ? "" : new String(value, UTF_8).replaceFirst("[\\r\\n]+\\z", "");
    }

    /** These credentials, with what they lack taken from a URL's user info. */
    Credentials orElse(String urlUser, String urlPassword) {
        if (!bearerToken.isEmpty() && password.isEmpty()) {
            return this;
        }
        return new Credentials(
                username.isEmpty() ? urlUser : username,
                password.isEmpty() ? urlPassword : password,
                bearerToken,
                authorities);
    }

    Credentials withoutLogin() {
        return new Credentials("", "", "", authorities);
    }

    /** The value of the Authorization header. */
    Optional<String> authorization() {
        if (password.isEmpty() && !bearerToken.isEmpty()) {
            return Optional.of("Bearer " + bearerToken);
        }
        return username.isEmpty() && password.isEmpty() ? Optional.empty() : Optional.of("Basic " + basic());
    }

    private String basic() {
        String login = (username.isEmpty() ? TOKEN_USER : username) + ":" + password;
        return Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    /** PEM certificates, or the empty string. */
    String authorities() {
        return authorities;
    }

    /** Masks these credentials in text that a server or a library wrote. */
    String mask(String text) {
        String masked = text;
        for (String secret : List.of(basic(), bearerToken, password.isEmpty() ? username : password)) {
            masked = secret.isEmpty() ? masked : masked.replace(secret, "***");
        }
        return masked;
    }

    List<String> values() {
        return List.of(username, password, bearerToken, authorities);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Credentials that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return equals(NONE) ? "Credentials[none]" : "Credentials[hidden]";
    }
}
