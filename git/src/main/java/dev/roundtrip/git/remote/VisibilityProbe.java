package dev.roundtrip.git.remote;

import dev.roundtrip.git.Causes;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.HttpOrigin;
import dev.roundtrip.git.net.Proxies;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.WebClient;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.eclipse.jgit.transport.URIish;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a repository is public, by requesting it without credentials. For an SSH URL it tries the host's
 * HTTPS address. It remembers earlier results, so keep one for each repository. Not thread-safe.
 */
public final class VisibilityProbe {
    /** If a firewall drops packets to the port, every probe delays a push by seconds, so it is repeated only rarely. */
    private static final Duration FILTERED_PORT_RETRY = Duration.ofMinutes(10);

    private final Remote remote;
    private final Duration timeout;
    private final int httpsPort;
    private final RetryAfter retryAfter = new RetryAfter();
    private @Nullable WebClient client;
    private Instant skipUntil = Instant.MIN;

    /** The last result that came from a web server's response. */
    private @Nullable Visibility lastResult;

    public VisibilityProbe(Remote remote) {
        this(remote, Duration.ofSeconds(15), 443);
    }

    /** @param httpsPort where the host of an SSH URL serves HTTPS */
    public VisibilityProbe(Remote remote, Duration timeout, int httpsPort) {
        this.remote = remote;
        this.timeout = timeout;
        this.httpsPort = httpsPort;
    }

    /** Blocks. A repository that was public counts as public until its server says otherwise. */
    public Visibility ask() {
        Visibility now;
        try {
            now = ask(RemoteAddress.of(remote, true));
        } catch (GitException e) {
            now = new Visibility.Unknown(e.getMessage());
        }
        return now instanceof Visibility.Unknown && lastResult instanceof Visibility.Public before ? before : now;
    }

    private Visibility ask(RemoteAddress address) throws GitException {
        if (!(address.isHttp() || address.isSsh()) || Instant.now().isBefore(skipUntil)) {
            return new Visibility.Private();
        }
        if (client == null) {
            client = new WebClient(address.credentials().get(Credentials.Field.AUTHORITIES));
        }
        List<String> urls = address.isSsh()
                ? HttpsAddresses.of(address.uri(), httpsPort)
                : List.of(address.uri().toASCIIString());
        for (String url : urls) {
            try {
                retryAfter.throwIfWaiting(url);
                if (mayRead(address, url, client)) {
                    lastResult = new Visibility.Public(url);
                    return lastResult;
                }
            } catch (IOException | IllegalArgumentException e) {
                return address.isSsh() && lastResult == null && hasNoHttps(address.uri(), e)
                        ? new Visibility.Private()
                        : new Visibility.Unknown(explain(url, e));
            }
        }
        lastResult = new Visibility.Private();
        return lastResult;
    }

    /**
     * For an SSH remote, an untrusted certificate is accepted, because the user had no reason to configure a CA for the
     * host's web server. That is safe: the request holds nothing secret, and an attacker could as well refuse the
     * connection.
     */
    private boolean mayRead(RemoteAddress address, String url, WebClient verifying) throws IOException {
        try {
            return new AnonymousRequest(verifying, retryAfter, timeout).mayRead(url);
        } catch (SSLException e) {
            boolean untrusted = Causes.has(e, CertificateException.class);
            if (!untrusted || !address.isSsh() || HttpsAddresses.isPublicService(address.uri())) {
                throw e;
            }
            client = WebClient.insecure();
            return new AnonymousRequest(client, retryAfter, timeout).mayRead(url);
        }
    }

    /** Whether the failure shows that the host serves no HTTPS to the public, rather than that it is unreachable. */
    private boolean hasNoHttps(URIish ssh, Exception failure) {
        String host = HttpsAddresses.host(ssh);
        Optional<String> proxyProblem = Proxies.SYSTEM.explain(new HttpOrigin("https", host, httpsPort), failure);
        if (HttpsAddresses.isPublicService(ssh) || proxyProblem.isPresent()) {
            return false;
        }
        String message = String.valueOf(failure.getMessage());
        boolean filtered = failure instanceof NoRouteToHostException
                || (failure instanceof SocketTimeoutException && message.startsWith("Connect"));
        if (filtered && isInternal(host)) {
            skipUntil = Instant.now().plus(FILTERED_PORT_RETRY);
            return true;
        }
        // The port is closed, speaks another protocol, or rejects the TLS handshake. Servers send various alerts when
        // they have no site of this name or want a client certificate.
        return failure instanceof ConnectException
                || (failure instanceof SSLException
                        && Stream.of("unrecognized", "Unrecognized", "Received fatal alert")
                                .anyMatch(message::contains));
    }

    /** A filtered public host may still be reachable for others. An internal address is not reachable from outside. */
    private static boolean isInternal(String host) {
        try {
            return Stream.of(InetAddress.getAllByName(host)).allMatch(VisibilityProbe::isInternal);
        } catch (UnknownHostException _) {
            return false;
        }
    }

    static boolean isInternal(InetAddress address) {
        byte[] bytes = address.getAddress();
        // The JDK knows neither 100.64.0.0/10, which VPNs use, nor fc00::/7.
        boolean reserved = bytes.length == 4 ? bytes[0] == 100 && (bytes[1] & 0xc0) == 64 : (bytes[0] & 0xfe) == 0xfc;
        return reserved || address.isLoopbackAddress() || address.isSiteLocalAddress();
    }

    private static String explain(String url, Exception failure) {
        try {
            RemoteAddress address = new RemoteAddress(new URIish(url), Credentials.NONE, url);
            return RemoteFailures.ofFetch(address).explain(failure).getMessage();
        } catch (URISyntaxException _) {
            return url + " is not a valid URL.";
        }
    }
}
