package dev.roundtrip.git.cache;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.git.TreePaths;
import dev.roundtrip.git.net.Urls;
import dev.roundtrip.git.remote.Credentials;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.remote.RemoteAddress;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Resolves a submodule's URL, and decides which credentials it gets. */
final class SubmoduleUrl {
    /** Splits any URL that a parent can have into its server and its path. */
    private static final Pattern PARTS = Pattern.compile(
            "(?s)(?<server>[A-Za-z][A-Za-z0-9+.-]*://[^/]*(?:/|$)|(?:[^/]*@)?(?:\\[[^]/]*]|[^/:@]+):/?|/?)(?<path>.*)");

    private SubmoduleUrl() {}

    /**
     * Credentials go only to the parent's own server. If one URL is SSH and the other HTTP on the same host, the
     * submodule is fetched by the parent's protocol, because the credentials are for that protocol.
     */
    static Remote resolve(Remote parent, String url) throws GitException {
        if (url.startsWith("./") || url.startsWith("../")) {
            return new Remote(relative(parent.url(), url), parent.credentials());
        }
        Credentials anonymous = parent.credentials().withoutLogin();
        if (RepositoryUrl.isLocal(url) && !RepositoryUrl.isLocal(parent.url())) {
            // This applies to commands too: they allow local paths, but a remote repository must not choose one.
            throw new GitException(RepositoryUrl.display(url) + " is a local path. That needs a local source and"
                    + " --allow-file-urls. Give a relative or https URL in .gitmodules.");
        }
        if (RepositoryUrl.isLocal(parent.url())) {
            return onOtherServer(url, anonymous);
        }
        boolean sameTransport = RepositoryUrl.isSsh(url) == RepositoryUrl.isSsh(parent.url());
        boolean sameServer = sameTransport
                ? origin(url).equals(origin(parent.url()))
                : host(url).equals(host(parent.url()));
        if (!sameServer) {
            return onOtherServer(url, anonymous);
        }
        // Use the parent's form of the server, which may contain a user name or a token.
        return new Remote(
                sameTransport && RepositoryUrl.isSsh(url) ? url : part(parent.url(), "server") + part(url, "path"),
                parent.credentials());
    }

    private static Remote onOtherServer(String url, Credentials anonymous) throws GitException {
        if (!RepositoryUrl.isLocal(url) && RepositoryUrl.isSsh(url)) {
            throw new GitException(RepositoryUrl.display(url) + " is on another server, where no credentials go, and"
                    + " SSH needs some. Give a public https URL in .gitmodules, or mirror it beside the repository.");
        }
        return new Remote(url, anonymous);
    }

    private static String relative(String parent, String url) throws GitException {
        String path = Urls.withoutTrailingSlashes(part(parent, "path"));
        for (String step : url.split("/", -1)) {
            if (step.equals("..")) {
                if (path.isEmpty()) {
                    throw new GitException(
                            "Its URL " + RemoteAddress.oneLine(url) + " leads out of the server. Correct .gitmodules.");
                }
                path = path.substring(0, Math.max(0, path.lastIndexOf('/')));
            } else if (!step.isEmpty() && !step.equals(".")) {
                path = TreePaths.child(path, step);
            }
        }
        return part(parent, "server") + path;
    }

    private static String part(String url, String group) {
        Matcher parts = PARTS.matcher(url);
        return parts.matches() ? parts.group(group) : "";
    }

    private static String origin(String url) {
        String scheme = RepositoryUrl.isSsh(url) ? "ssh" : url.split(":", 2)[0].toLowerCase(Locale.ROOT);
        return scheme + "://" + RepositoryUrl.identity(url).split("/", 2)[0];
    }

    private static String host(String url) {
        return RepositoryUrl.identity(url).split("/", 2)[0].replaceFirst(":\\d+$", "");
    }
}
