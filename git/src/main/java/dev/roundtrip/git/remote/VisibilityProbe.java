package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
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
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.eclipse.jgit.transport.URIish;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether anyone can read a repository, by asking for it with no credentials. For an SSH URL it asks the host's
 * HTTPS address. It remembers earlier answers, so keep one for each repository. It is for one thread at a time.
 */
public final class VisibilityProbe {
    private static final int HTTPS_PORT = 443;
    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    /** Each try at a port whose packets a firewall drops would hold up a push for seconds. */
    private static final Duration BETWEEN_SLOW_TRIES = Duration.ofMinutes(10);

    private final Remote remote;
    private final Duration timeout;
    private final int httpsPort;
    private final RetryAfter pause = new RetryAfter();
    private @Nullable WebClient connections;
    private boolean verified = true;
    private Instant silentUntil = Instant.MIN;

    /** The last answer that a web server gave. */
    private @Nullable Visibility answered;

    public VisibilityProbe(Remote remote) {
        this(remote, TIMEOUT, HTTPS_PORT);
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
        return now instanceof Visibility.Unknown && answered instanceof Visibility.Public before ? before : now;
    }

    private Visibility ask(RemoteAddress address) throws GitException {
        if (!(address.isHttp() || address.isSsh()) || Instant.now().isBefore(silentUntil)) {
            return new Visibility.Private();
        }
        if (connections == null) {
            connections = new WebClient(address.credentials().get(Credentials.Key.AUTHORITIES));
        }
        List<String> urls = address.isSsh()
                ? HttpsAddresses.of(address.uri(), httpsPort)
                : List.of(address.uri().toASCIIString());
        for (String url : urls) {
            try {
                pause.requireOver(url);
                if (mayRead(address, url, connections)) {
                    answered = new Visibility.Public(url);
                    return answered;
                }
            } catch (IOException | IllegalArgumentException e) {
                return address.isSsh() && answered == null && hasNoHttps(address.uri(), e)
                        ? new Visibility.Private()
                        : new Visibility.Unknown(explain(url, e));
            }
        }
        answered = new Visibility.Private();
        return answered;
    }

    /**
     * Someone who uses only SSH has had no reason to supply the authority of the host's web server. The request holds
     * nothing secret, and an impostor could as well refuse the connection, so it is sent regardless of the certificate.
     */
    private boolean mayRead(RemoteAddress address, String url, WebClient through) throws IOException {
        try {
            return new AnonymousRequest(through, pause, timeout, verified).mayRead(url);
        } catch (SSLException e) {
            boolean untrusted =
                    ExplainedException.findCause(e, CertificateException.class).isPresent();
            if (!(untrusted && verified && address.isSsh()) || HttpsAddresses.isPublicService(address.uri())) {
                throw e;
            }
            verified = false;
            return mayRead(address, url, through);
        }
    }

    /** Whether the failure shows that the host serves no HTTPS to strangers, and not merely that it is out of reach. */
    private boolean hasNoHttps(URIish ssh, Exception failure) {
        String host = HttpsAddresses.host(ssh);
        if (HttpsAddresses.isPublicService(ssh)
                || WebClient.explainProxyFailure("https", host, httpsPort, failure)
                        .isPresent()) {
            return false;
        }
        String message = String.valueOf(failure.getMessage());
        boolean silent = failure instanceof NoRouteToHostException
                || (failure instanceof SocketTimeoutException && message.startsWith("Connect"));
        if (silent && isInternal(host)) {
            silentUntil = Instant.now().plus(BETWEEN_SLOW_TRIES);
            return true;
        }
        // The port is closed, speaks another protocol, or turns the handshake down. Servers differ in the alert that
        // they
        // send if they have no site of this name, or want a client certificate.
        return failure instanceof ConnectException
                || (failure instanceof SSLException
                        && Stream.of("unrecognized", "Unrecognized", "Received fatal alert")
                                .anyMatch(message::contains));
    }

    /** A firewall may hide a host of the Internet from this machine alone, but nobody outside reaches an internal one. */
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
            return new RemoteFailures(new RemoteAddress(new URIish(url), Credentials.NONE, url), false)
                    .explain(failure)
                    .getMessage();
        } catch (URISyntaxException _) {
            return url + " is not a valid URL.";
        }
    }
}
