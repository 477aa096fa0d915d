package dev.roundtrip.git.remote;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.git.net.HttpOrigin;
import dev.roundtrip.git.net.Urls;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Locale;
import org.eclipse.jgit.transport.URIish;

/**
 * A remote whose URL has been parsed and validated.
 *
 * @param uri for HTTP, without the user info, which has been moved into {@code credentials}
 */
public record RemoteAddress(URIish uri, Credentials credentials, String display) {
    public static RemoteAddress of(Remote remote, boolean allowFileUrls) throws GitException {
        String url = remote.url();
        String display = RepositoryUrl.display(url);
        if (RepositoryUrl.isLocal(url) && !allowFileUrls) {
            throw new GitException(
                    display + " is a local path. Use an https URL, or run the controller with --allow-file-urls.");
        }
        try {
            if (RepositoryUrl.isLocal(url)) {
                return local(url, display);
            }
            return RepositoryUrl.isSsh(url)
                    ? ssh(url, remote.credentials(), display)
                    : http(new URI(url), remote.credentials(), display);
        } catch (URISyntaxException | IllegalArgumentException e) {
            // The exception is dropped, because it quotes the URL with its password.
            throw malformed(display);
        }
    }

    private static RemoteAddress local(String url, String display) throws URISyntaxException {
        URIish uri =
                url.startsWith(".") ? new URIish(Path.of(url).toAbsolutePath().toString()) : new URIish(url);
        if (uri.getHost() != null) {
            throw new URISyntaxException(url, "a local path has no host");
        }
        return new RemoteAddress(uri, Credentials.NONE, display);
    }

    private static RemoteAddress ssh(String url, Credentials credentials, String display)
            throws URISyntaxException, GitException {
        URIish uri = new URIish(url.replaceFirst("(?i)^(git\\+)?ssh://", "ssh://"));
        if (uri.getPass() != null) {
            throw new GitException(display + " holds a password, but SSH logs in only with a key. Take it out.");
        }
        if (uri.getHost() == null
                || !(uri.getScheme() == null || uri.getScheme().equals("ssh"))
                || uri.getPort() > 65535
                || !String.valueOf(uri.getPath()).matches("[^-\\s]\\S*")
                || uri.getPath() == null) {
            throw malformed(display);
        }
        if (!credentials.has(Credentials.Field.IDENTITY)) {
            throw new GitException(display + " is an SSH address, which needs a key. Name a Secret with identity (the"
                    + " private key) and known_hosts as secretRef, or use the repository's https URL.");
        }
        if (!credentials.has(Credentials.Field.KNOWN_HOSTS)) {
            throw new GitException("The Secret for " + display + " has no known_hosts, so the server's identity"
                    + " cannot be checked. Add the output of ssh-keyscan "
                    + (uri.getPort() > 0 ? "-p " + uri.getPort() + " " : "") + uri.getHost()
                    + ", after checking its fingerprints.");
        }
        return new RemoteAddress(uri.getUser() == null ? uri.setUser("git") : uri, credentials, display);
    }

    private static RemoteAddress http(URI url, Credentials credentials, String display)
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
        return new RemoteAddress(
                new URIish(scheme + "://" + host + (url.getRawPath().isEmpty() ? "/" : url.getRawPath())),
                credentials.withUrlLogin(Urls.decode(login[0]), login.length > 1 ? Urls.decode(login[1]) : ""),
                display);
    }

    private static GitException malformed(String display) {
        return new GitException(
                "\"" + display + "\" is not a repository URL. Write one such as https://github.com/acme/deploy.git.");
    }

    boolean isHttp() {
        return String.valueOf(uri.getScheme()).startsWith("http");
    }

    /** Only for an HTTP remote. */
    HttpOrigin origin() {
        return new HttpOrigin(uri.getScheme(), uri.getHost(), uri.getPort());
    }

    public boolean isSsh() {
        return uri.getHost() != null && !isHttp();
    }

    /** Prepares text from a server or a library for a message: masks the credentials and makes it one short line. */
    public String quote(String text) {
        return oneLine(credentials.mask(text));
    }

    public static String oneLine(String text) {
        String line = text.replaceAll("[\\s\\p{Cc}]+", " ").strip();
        return line.length() > 1000 ? line.substring(0, 1000) + "..." : line;
    }
}
