package dev.roundtrip.git.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two servers on loopback answer {@code /STATUS?LOCATION} with that status and Location. */
class WebRequestTest {
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private HttpServer home;
    private HttpServer other;

    @BeforeEach
    void start() throws IOException {
        home = serve("home");
        other = serve("other");
    }

    @AfterEach
    void stop() {
        home.stop(0);
        other.stop(0);
    }

    @ParameterizedTest
    @CsvSource({
        "https://git.example/a, https://GIT.example:443/b, true",
        "http://git.example, https://git.example, true",
        "https://git.example, http://git.example, false",
        "https://git.example, http://git.example:443, false",
        "https://git.example, https://git.example:8443, false",
        "http://git.example:8080, https://git.example, false",
        "http://git.example, https://cdn.git.example, false"
    })
    void credentialsAreForOneOriginAndItsUpgradeToHttps(URI server, URI target, boolean shared) {
        assertThat(HttpOrigin.of(server).sharesCredentialsWith(HttpOrigin.of(target)))
                .isEqualTo(shared);
    }

    @Test
    void credentialsDoNotFollowARedirectToAnotherServer() throws Exception {
        WebRequest request = request("/302?" + url(other) + "/303?" + url(home) + "/200")
                .authorization(url(home), Optional.of("secret"))
                .followRedirects(2, _ -> true);

        assertThat(statusOf(request)).isEqualTo(200);
        assertThat(request.url()).hasPath("/200");
        assertThat(requests).containsExactly("home GET secret", "other GET null", "home GET secret");
    }

    @ParameterizedTest
    @CsvSource({
        "/307?/308?/201, 201, 3",
        "/307?/307?/302?/201, 302, 3",
        "/303?/201, 303, 1",
        "/307?/403, 307, 1",
        "/307?mailto:ada, 307, 1",
        "/201?/200, 201, 1"
    })
    void aPostIsRepeatedOnlyWhereARedirectMayBeFollowed(String path, int status, int sent) throws Exception {
        WebRequest request = request(path).postJson("{}").followRedirects(2, url -> !"/403".equals(url.getPath()));

        assertThat(statusOf(request)).isEqualTo(status);
        assertThat(requests).hasSize(sent).containsOnly("home POST null{}");
    }

    @Test
    void aBodyIsReadWithinItsLimits() throws Exception {
        try (WebResponse response = request("/404").send()) {
            assertThat(response.read(2)).asString(UTF_8).isEqualTo("bo");
        }
        try (WebResponse response =
                request("/200").header("Accept-Encoding", "gzip").send()) {
            assertThat(response.streamUntil(System.nanoTime() + Long.MAX_VALUE / 2))
                    .hasContent("body");
        }
        try (WebResponse response = request("/200").send()) {
            assertThatThrownBy(response.streamUntil(System.nanoTime() - 1)::read)
                    .isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void aFailureNamesTheHostAndNotTheUrl() throws Exception {
        WebRequest request = request("/200?signature=hunter2");
        home.stop(0);

        assertThat(request.explain(catchThrowableOfType(IOException.class, request::send), "Start it."))
                .isEqualTo("127.0.0.1 is unreachable: the connection was refused. Start it.");
    }

    private WebRequest request(String path) throws Exception {
        return new WebRequest(new WebClient(""), URI.create(url(home) + path), Duration.ofSeconds(30));
    }

    private static int statusOf(WebRequest request) throws IOException {
        try (WebResponse response = request.send()) {
            return response.status();
        }
    }

    private static URI url(HttpServer server) {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private HttpServer serve(String name) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> answer(name, exchange));
        server.start();
        return server;
    }

    private void answer(String name, HttpExchange exchange) throws IOException {
        String authorization = exchange.getRequestHeaders().getFirst("Authorization");
        String sent = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        requests.add(name + " " + exchange.getRequestMethod() + " " + authorization + sent);
        URI url = exchange.getRequestURI();
        Optional.ofNullable(url.getQuery())
                .ifPresent(to -> exchange.getResponseHeaders().set("Location", to));
        boolean gzip = exchange.getRequestHeaders().containsKey("Accept-Encoding");
        exchange.getResponseHeaders().set("Content-Encoding", gzip ? "gzip" : "identity");
        exchange.sendResponseHeaders(Integer.parseInt(url.getPath().substring(1)), 0);
        try (OutputStream body = gzip ? new GZIPOutputStream(exchange.getResponseBody()) : exchange.getResponseBody()) {
            body.write("body".getBytes(UTF_8));
        }
    }
}
