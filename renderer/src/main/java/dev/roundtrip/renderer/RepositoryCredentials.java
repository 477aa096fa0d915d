package dev.roundtrip.renderer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Map;

/**
 * What opens a chart repository or a registry. Each part may be empty.
 *
 * @param authority certificates in PEM form, trusted beside the runtime's own
 * @param tokenHost a host other than the registry's own that may be given the password, in exchange for a token
 */
public record RepositoryCredentials(String username, String password, String authority, String tokenHost) {
    public static final RepositoryCredentials NONE = new RepositoryCredentials("", "", "", "");

    /** Reads a Secret's decoded {@code username}, {@code password}, {@code ca.crt} and {@code tokenHost}. */
    public static RepositoryCredentials of(Map<String, byte[]> data) {
        return new RepositoryCredentials(
                text(data, "username"), text(data, "password"), text(data, "ca.crt"), text(data, "tokenHost"));
    }

    /** A value that came from a file often ends in a line break. */
    private static String text(Map<String, byte[]> data, String key) {
        return new String(data.getOrDefault(key, new byte[0]), UTF_8).replaceFirst("[\r\n]+\\z", "");
    }

    boolean hasLogin() {
        return !username.isEmpty() || !password.isEmpty();
    }

    RepositoryCredentials withoutLogin() {
        return new RepositoryCredentials("", "", authority, "");
    }

    /** The value of an Authorization header. */
    String basic() {
        return "Basic " + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "RepositoryCredentials";
    }
}
