package dev.roundtrip.git.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Optional;

/** Parses URLs and the logins in them. */
public final class Urls {
    private Urls() {}

    /** Empty unless it has a host and a valid port. The parser's error is dropped, because it may quote a password. */
    public static Optional<URI> parse(String text) {
        try {
            return Optional.of(new URI(text)).filter(url -> url.getHost() != null && url.getPort() <= 0xffff);
        } catch (URISyntaxException _) {
            return Optional.empty();
        }
    }

    /** Resolves a link that a server sent. Empty unless the result is an HTTP or HTTPS URL. */
    public static Optional<URI> resolve(URI base, String link) {
        try {
            URI url = base.resolve(link.replace(" ", "%20"));
            return Optional.of(url).filter(_ -> url.toString().matches("https?://[^/].*") && url.getPort() <= 0xffff);
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    public static String withoutTrailingSlashes(String text) {
        return text.replaceFirst("(?<!/)/++$", "");
    }

    /** Decodes percent escapes. Unlike in a form, a plus sign stays. */
    public static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    /** The value of an Authorization header for Basic authentication. */
    public static String basicAuth(String user, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }
}
