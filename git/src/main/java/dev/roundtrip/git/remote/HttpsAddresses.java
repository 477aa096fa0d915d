package dev.roundtrip.git.remote;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.transport.URIish;

/** Derives a repository's HTTPS URLs from its SSH URL. */
final class HttpsAddresses {
    private static final String AZURE = "dev.azure.com";
    private static final int BITBUCKET_SERVER_SSH_PORT = 7999;

    /** Host names that serve only SSH, each with the name of its web server. */
    private static final Map<String, String> WEB_HOSTS = Map.of(
            "ssh.github.com", "github.com",
            "altssh.gitlab.com", "gitlab.com",
            "altssh.bitbucket.org", "bitbucket.org",
            "ssh.dev.azure.com", AZURE,
            "vs-ssh.visualstudio.com", AZURE);

    private static final Set<String> PUBLIC_SERVICES =
            Set.of("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitea.com", "git.sr.ht", AZURE);

    private HttpsAddresses() {}

    static String host(URIish ssh) {
        String host = ssh.getHost().toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
        return WEB_HOSTS.getOrDefault(host, host);
    }

    /** Whether the host is known to serve HTTPS, so that a failure to connect must be a network problem. */
    static boolean isPublicService(URIish ssh) {
        return PUBLIC_SERVICES.contains(host(ssh));
    }

    static List<String> of(URIish ssh, int httpsPort) {
        String root = "https://" + host(ssh) + (httpsPort == 443 ? "" : ":" + httpsPort) + "/";
        String path = ssh.getRawPath().replaceFirst("^/+", "");
        String[] parts = path.split("/", -1);
        if (host(ssh).equals(AZURE) && parts.length == 4) {
            // Over SSH the path is v3/ORGANIZATION/PROJECT/REPOSITORY.
            return List.of(root + parts[1] + "/" + parts[2] + "/_git/" + parts[3]);
        }
        return ssh.getPort() == BITBUCKET_SERVER_SSH_PORT
                ? List.of(root + path, root + "scm/" + path)
                : List.of(root + path);
    }
}
