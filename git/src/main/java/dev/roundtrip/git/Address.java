package dev.roundtrip.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Locale;
import org.eclipse.jgit.transport.URIish;

/**
 * A remote whose URL has been checked.
 *
 * @param uri without user info, which has moved into {@code credentials}
 */
record Address(URIish uri, Credentials credentials, String display) {
    static Address of(Remote remote, boolean allowFileUrls) throws GitException {
        String url = remote.url();
        String display = RepositoryUrl.display(url);
        if (RepositoryUrl.isLocal(url) && !allowFileUrls) {
            throw new GitException(
                    display + " is a local path. Use an https URL, or run the controller with --allow-file-urls.");
        }
        if (!RepositoryUrl.isLocal(url) && RepositoryUrl.isSsh(url)) {
            throw new GitException(
                    display
                            + " is an SSH address, and SSH is not supported. Use the repository's https URL with a password or token.");
        }
        try {
            return RepositoryUrl.isLocal(url) ? local(url, display) : http(new URI(url), remote.credentials(), display);
        } catch (URISyntaxException | IllegalArgumentException e) {
            // The cause quotes the URL with its password.
            throw malformed(display);
        }
    }

    private static Address local(String url, String display) throws URISyntaxException {
        URIish uri =
                url.startsWith(".") ? new URIish(Path.of(url).toAbsolutePath().toString()) : new URIish(url);
        if (uri.getHost() != null) {
            throw new URISyntaxException(url, "a local path has no host");
        }
        return new Address(uri, Credentials.NONE, display);
    }

    private static Address http(URI url, Credentials credentials, String display)
            throws URISyntaxException, GitException {
        String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
        String authority = url.getRawAuthority();
        if (!scheme.matches("https?")
                || authority == null
                || url.getRawQuery() != null
                || url.getRawFragment() != null) {
            throw malformed(display);
        }
        int at = authority.lastIndexOf('@');
        String host = authority.substring(at + 1);
        if (!host.matches("(\\[[^]]+]|[^:]+)(:\\d{1,5})?") || url.getPort() > 65535) {
            throw malformed(display);
        }
        String[] login = authority.substring(0, Math.max(at, 0)).split(":", 2);
        return new Address(
                new URIish(scheme + "://" + host + (url.getRawPath().isEmpty() ? "/" : url.getRawPath())),
                credentials.orElse(decode(login[0]), login.length > 1 ? decode(login[1]) : ""),
                display);
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static GitException malformed(String display) {
        return new GitException(
                "\"" + display + "\" is not a repository URL. Write one such as https://github.com/acme/deploy.git.");
    }

    Address anonymous() {
        return new Address(uri, credentials.withoutLogin(), display);
    }

    /** Text from a server or a library, made fit for a message. */
    String quote(String text) {
        String line = credentials.mask(text).replaceAll("[\\s\\p{Cc}]+", " ").strip();
        return line.length() > 1000 ? line.substring(0, 1000) + "..." : line;
    }
}
