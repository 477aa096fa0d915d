package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.api.spec.CommitStatusSpec;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.git.net.Urls;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A repository's API and web addresses on GitHub or Gitea.
 *
 * @param api with no slash at the end
 * @param repository as in {@code acme/deploy}
 * @param host the host name in the source's URL, without a port
 */
public record Forge(CommitStatusSpec.Provider provider, String api, String repository, String host) {
    private static final Pattern IDENTITY = Pattern.compile(
            "(?<host>\\[[^]]*]|[^/:]*)(?<port>:\\d+)?(?<prefix>/.*)?/(?<repository>\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+)");

    /** @throws IllegalArgumentException with the cause and the remedy */
    public static Forge of(CommitStatusSpec spec, String sourceUrl) {
        Matcher source = IDENTITY.matcher(RepositoryUrl.identity(sourceUrl));
        if (!source.matches()) {
            throw new IllegalArgumentException("source.url does not end in an owner and a repository, as"
                    + " https://github.com/acme/deploy.git does. Change it, or remove spec.commitStatus");
        }
        String api = spec.apiUrl().isEmpty()
                ? defaultApi(spec.provider(), sourceUrl, source)
                : Urls.withoutTrailingSlashes(spec.apiUrl());
        if (Urls.parse(api).isEmpty()) {
            throw new IllegalArgumentException(
                    "the API's address is not known. Set spec.commitStatus.apiUrl to one like https://git.example/api/v3");
        }
        return new Forge(spec.provider(), api, source.group("repository"), hostOf(source));
    }

    boolean isGitHub() {
        return provider == CommitStatusSpec.Provider.GITHUB;
    }

    URI statuses(String commit) {
        return URI.create(api + "/repos/" + repository + "/statuses/" + commit);
    }

    /** The page of a commit. There is none for a repository that is local, or reached by SSH on another host. */
    public Optional<String> commitPage(String repositoryUrl, String commit) {
        return repositoryPage(repositoryUrl).map(repositoryPage -> repositoryPage + "/commit/" + commit);
    }

    /** The page of a folder at a commit. Empty for a repository on another host, whose URL scheme we do not know. */
    public Optional<String> folderPage(String repositoryUrl, String commit, String folder) {
        String view = isGitHub() ? "/tree/" : "/src/commit/";
        return repositoryPage(repositoryUrl)
                .filter(_ -> onThisHost(repositoryUrl).isPresent())
                .map(repositoryPage -> repositoryPage + view + commit + "/" + folder.replace("%", "%25"));
    }

    private Optional<String> repositoryPage(String url) {
        String site =
                api.replaceFirst("/api/v\\d$", "").replaceFirst("://api\\.(github\\.com|[^/]+\\.ghe\\.com)$", "://$1");
        Optional<String> repositoryPage = isHttp(url)
                ? Optional.of(schemeOf(url) + RepositoryUrl.identity(RepositoryUrl.display(url)))
                : onThisHost(url).map(name -> site + "/" + name);
        return repositoryPage.filter(page -> Urls.parse(page).isPresent());
    }

    private Optional<String> onThisHost(String url) {
        return Optional.of(IDENTITY.matcher(RepositoryUrl.identity(url)))
                .filter(other ->
                        other.matches() && !host.isEmpty() && hostOf(other).equals(host))
                .map(other -> other.group("repository"));
    }

    private static String defaultApi(CommitStatusSpec.Provider provider, String url, Matcher source) {
        String host = hostOf(source);
        if (provider == CommitStatusSpec.Provider.GITHUB && (host.equals("github.com") || host.endsWith(".ghe.com"))) {
            return "https://api." + host;
        }
        // The port of an SSH URL is not the web server's.
        String site = isHttp(url)
                ? schemeOf(url) + source.group().substring(0, source.start("repository") - 1)
                : "https://" + host;
        return site + (provider == CommitStatusSpec.Provider.GITHUB ? "/api/v3" : "/api/v1");
    }

    private static String hostOf(Matcher identity) {
        return identity.group("host").replaceFirst("^(www|ssh)\\.(github\\.com)$", "$2");
    }

    private static boolean isHttp(String url) {
        return url.matches("(?i)https?://.*");
    }

    private static String schemeOf(String httpUrl) {
        return httpUrl.matches("(?i)https.*") ? "https://" : "http://";
    }
}
