package dev.roundtrip.git.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.remote.HttpSession;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Opens HTTP connections through the environment's proxy, trusting the system's authorities and a Secret's. */
public final class WebClient {
    private static final Proxies PROXIES = new Proxies(System.getenv());
    private static final Pattern TUNNEL_REFUSED =
            Pattern.compile("Unable to tunnel through proxy.{0,200}HTTP/\\S+ (\\d+)");

    /** The login for this thread's next tunnel. It is given once, as the JDK would try a wrong one twenty times. */
    private static final ThreadLocal<Proxies.@Nullable Server> TUNNEL = new ThreadLocal<>();

    /** One for all, since a connection is reused only under the same authenticator. */
    private static final Authenticator TUNNEL_LOGIN = new Authenticator() {
        @Override
        protected @Nullable PasswordAuthentication getPasswordAuthentication() {
            Proxies.Server proxy = TUNNEL.get();
            TUNNEL.remove();
            return proxy == null || getRequestorType() != RequestorType.PROXY
                    ? null
                    : new PasswordAuthentication(proxy.user(), proxy.password().toCharArray());
        }
    };

    static {
        // By default the JDK sends no Basic login for a tunnel. It reads this before its first request.
        System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
    }

    private final @Nullable SSLSocketFactory tls;

    /** @param authorities PEM certificates, or blank for none */
    public WebClient(String authorities) throws GitException {
        this.tls = authorities.isBlank() ? null : Trust.adding(authorities);
    }

    /** A request that has not been sent yet. The calling thread must send it before it opens another. */
    public HttpURLConnection open(URL url) throws IOException {
        Proxies.Server proxy =
                PROXIES.to(url.getProtocol(), url.getHost(), url.getPort()).orElse(null);
        HttpURLConnection request = (HttpURLConnection)
                (proxy == null
                        ? url.openConnection(Proxy.NO_PROXY)
                        : url.openConnection(new Proxy(
                                Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.host(), proxy.port()))));
        request.setInstanceFollowRedirects(false);
        if (request instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls == null ? Trust.system() : tls);
        }
        if (proxy != null && !proxy.user().isEmpty()) {
            if (request instanceof HttpsURLConnection) {
                TUNNEL.set(proxy);
                request.setAuthenticator(TUNNEL_LOGIN);
            } else {
                byte[] login = (proxy.user() + ":" + proxy.password()).getBytes(UTF_8);
                request.setRequestProperty(
                        "Proxy-Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
            }
        }
        return request;
    }

    /** The cause and the way out, if a request failed at the proxy. */
    public static Optional<String> explainProxyFailure(String scheme, String host, int port, Throwable failure) {
        Optional<Proxies.Server> proxy;
        try {
            proxy = PROXIES.to(scheme, host, port);
        } catch (ExplainedException e) {
            return Optional.of(e.getMessage());
        }
        String advice = ". Check " + (scheme.equals("https") ? "HTTPS_PROXY" : "HTTP_PROXY") + ", or add " + host
                + " to NO_PROXY.";
        return proxy.flatMap(server -> fault(failure, host).map(fault -> "The proxy " + server + fault + advice));
    }

    private static Optional<String> fault(Throwable failure, String host) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            Matcher tunnel = TUNNEL_REFUSED.matcher(String.valueOf(cause.getMessage()));
            String status = tunnel.find() ? tunnel.group(1) : "";
            if (status.equals("407") || (cause instanceof HttpSession.Rejection answer && answer.status == 407)) {
                return Optional.of(" wants a login, or refused the one that it got (HTTP 407)");
            }
            if (!status.isEmpty()) {
                return Optional.of(" did not connect to " + host + " (HTTP " + status + ")");
            }
            if (cause instanceof UnknownHostException
                    || cause instanceof SocketException
                    || cause instanceof SocketTimeoutException) {
                return Optional.of(" is out of reach, or got no answer from " + host);
            }
        }
        return Optional.empty();
    }
}
