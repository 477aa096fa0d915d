package dev.roundtrip.renderer.chart;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.WebClient;
import dev.roundtrip.renderer.limits.Bytes;
import dev.roundtrip.renderer.limits.RenderLimits;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RepositoryCredentials;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLException;
import org.apache.commons.io.input.ProxyInputStream;

/** Requests for one chart, within limits of time and size. An Authorization header goes to one server only. */
public final class ChartHttp {
    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);
    private static final Duration TIME_LIMIT = Duration.ofMinutes(2);
    private static final int MAX_REDIRECTS = 10;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** @param header the value of an Authorization header, or empty for none */
    record Login(URI server, String header) {
        @Override
        public String toString() {
            return "Login";
        }
    }

    /** Takes the body of an answer that says OK. */
    interface Reader {
        byte[] read(InputStream body) throws IOException, RenderException;
    }

    static final class Answer {
        final URI url;
        final int status;
        final byte[] body;
        private final HttpURLConnection connection;

        private Answer(URI url, int status, byte[] body, HttpURLConnection connection) {
            this.url = url;
            this.status = status;
            this.body = body;
            this.connection = connection;
        }

        /** Empty if there is none. */
        String header(String name) {
            return Objects.requireNonNullElse(connection.getHeaderField(name), "");
        }
    }

    private final ChartAddress address;
    private final RepositoryCredentials credentials;
    private final WebClient connections;
    private final long deadline = System.nanoTime() + TIME_LIMIT.toNanos();
    private boolean answered;

    public ChartHttp(ChartAddress address, RepositoryCredentials credentials) throws RenderException {
        this.address = address;
        this.credentials = credentials.at(address);
        try {
            this.connections = new WebClient(credentials.authority());
        } catch (GitException e) {
            throw new RenderException(address + ": " + e.getMessage());
        }
    }

    ChartAddress address() {
        return address;
    }

    RepositoryCredentials credentials() {
        return credentials;
    }

    /** For a repository that is no registry. */
    Login basicLogin() {
        return new Login(address.repository(), credentials.hasLogin() ? credentials.basic() : "");
    }

    boolean hasBeenAnswered() {
        return answered;
    }

    /** Keeps a body of up to {@code limit} bytes. */
    Reader upTo(int limit) {
        return body -> Bytes.read(body, limit, address.toString())
                .orElseThrow(() -> failure(
                        "the server sent more than %s. Check the URL, and list what the chart does not need in .helmignore"
                                .formatted(RenderLimits.size(limit))));
    }

    /** Follows redirects, and gives an answer of any other status. */
    Answer get(URI start, Login login, Map<String, String> headers, Reader reader) throws RenderException {
        URI url = start;
        try {
            for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
                Answer answer = once(url, login, headers, reader);
                if (!REDIRECTS.contains(answer.status)) {
                    return answer;
                }
                url = resolve(url, answer.header("Location"));
            }
            throw failure("the server redirects in a loop. Check the URL");
        } catch (IOException e) {
            Optional<String> proxy = WebClient.explainProxyFailure(url.getScheme(), url.getHost(), url.getPort(), e);
            throw proxy.isPresent() ? failure(proxy.get()) : unreachable(url, explain(e));
        }
    }

    private static String explain(IOException failure) {
        return switch (failure) {
            case UnknownHostException _ -> "its name is unknown. Check the URL and DNS";
            case SocketTimeoutException _ -> "it did not answer in time. Check that it is up";
            case SSLException _ ->
                "TLS failed. For a private certificate authority put ca.crt in the Secret of"
                        + " spec.helm.secretRef; for a server without TLS write http:// or oci+http://";
            default -> "the connection was refused or cut. Check the URL, and that the server is up";
        };
    }

    URI resolve(URI base, String reference) throws RenderException {
        try {
            URI url = base.resolve(reference.replace(" ", "%20"));
            if (url.getHost() != null
                    && url.getPort() <= 0xffff
                    && ("https".equals(url.getScheme()) || "http".equals(url.getScheme()))) {
                return url;
            }
        } catch (IllegalArgumentException _) {
            // Its message would quote the URL, which can be signed.
        }
        throw failure("the server points to something that is no HTTP or HTTPS URL. Check the repository");
    }

    /** The body of an answer that says OK. */
    byte[] require(Answer answer, String what) throws RenderException {
        return switch (answer.status) {
            case 200 -> answer.body;
            case 401, 403 -> throw failure(refusal(answer));
            case 407 -> throw failure("the proxy wants a login, or refused the one that it got. Check HTTP_PROXY");
            case 404 ->
                throw failure(
                        "the server has no %s (HTTP 404). Check the repository, the name and the version, and the credentials if it is private"
                                .formatted(what));
            default ->
                throw failure("the server answered HTTP %d when asked for %s. Check its health and its rate limits"
                        .formatted(answer.status, what));
        };
    }

    private String refusal(Answer answer) {
        String server = "%s (HTTP %d)".formatted(answer.url.getHost(), answer.status);
        if (!credentials.hasLogin() && !credentials.dockerConfig().isEmpty()) {
            return server + " asks for credentials, or has no such chart. The Docker config in the Secret of"
                    + " spec.helm.secretRef has no login for "
                    + address.repository().getRawAuthority() + ": add one";
        }
        if (!credentials.hasLogin()) {
            return server
                    + " asks for credentials, or has no such chart. Put username and password in the Secret of spec.helm.secretRef";
        }
        return !address.isRegistry() && !isSameServer(address.repository(), answer.url)
                ? server
                        + " asks for credentials, which go only to the repository's own server. Name that one as the repository"
                : server + " refused the credentials. Check username and password in the Secret of spec.helm.secretRef";
    }

    RenderException failure(String cause) {
        return RenderException.retryable(address + ": " + cause);
    }

    private RenderException unreachable(URI url, String cause) {
        return failure(url.getHost() + " is unreachable: " + cause);
    }

    /** The same scheme, host and port, or the step from plain HTTP to HTTPS on the default ports. */
    static boolean isSameServer(URI home, URI url) {
        boolean same = home.getScheme().equals(url.getScheme()) && port(home) == port(url);
        boolean upgrade = url.getScheme().equals("https") && port(home) == 80 && port(url) == 443;
        return home.getHost().equalsIgnoreCase(url.getHost()) && (same || upgrade);
    }

    private static int port(URI url) {
        return url.getPort() > 0 ? url.getPort() : url.getScheme().equals("https") ? 443 : 80;
    }

    private Answer once(URI url, Login login, Map<String, String> headers, Reader reader)
            throws IOException, RenderException {
        HttpURLConnection connection = connections.open(url.toURL());
        connection.setConnectTimeout((int) SILENCE_LIMIT.toMillis());
        connection.setReadTimeout((int) SILENCE_LIMIT.toMillis());
        connection.setRequestProperty("User-Agent", "roundtrip");
        headers.forEach(connection::setRequestProperty);
        if (!login.header().isEmpty() && isSameServer(login.server(), url)) {
            connection.setRequestProperty("Authorization", login.header());
        }
        int status = connection.getResponseCode();
        answered = true;
        boolean compressed = headers.containsKey("Accept-Encoding") && "gzip".equals(connection.getContentEncoding());
        try (InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            byte[] bytes =
                    status != 200 ? new byte[0] : reader.read(timed(compressed ? new GZIPInputStream(body) : body));
            return new Answer(url, status, bytes, connection);
        }
    }

    private InputStream timed(InputStream body) {
        return new ProxyInputStream(body) {
            @Override
            protected void beforeRead(int count) throws SocketTimeoutException {
                if (System.nanoTime() - deadline > 0) {
                    throw new SocketTimeoutException();
                }
            }
        };
    }
}
