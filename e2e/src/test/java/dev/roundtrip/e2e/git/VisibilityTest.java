package dev.roundtrip.e2e.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.gitserver.GitServer;
import dev.roundtrip.e2e.gitserver.HostedRepository;
import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.git.remote.Credentials;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.remote.Visibility;
import dev.roundtrip.git.remote.VisibilityProbe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whether anyone can read a repository. No SSH server is needed, since only the host's HTTPS address is asked. */
class VisibilityTest extends ServedRepository {
    private static final Visibility PRIVATE = new Visibility.Private();

    @Test
    void overHttpItFollowsTheRepositoryAndNeverGuesses() {
        shop.addToken("writer", Access.READ_WRITE).setPublicAccess(Access.NONE);
        VisibilityProbe probe = new VisibilityProbe(remote("password", "writer"));
        assertThat(probe.ask()).isEqualTo(PRIVATE);

        shop.setDown(true);
        assertThat(probe.ask())
                .isInstanceOf(Visibility.Unknown.class)
                .asString()
                .contains("HTTP 503");
        shop.setDown(false);
        shop.setPublicAccess(Access.READ_ONLY);
        assertThat(probe.ask()).isEqualTo(new Visibility.Public(shop.url()));
        shop.setDown(true);
        assertThat(probe.ask()).as("public until it says otherwise").isEqualTo(new Visibility.Public(shop.url()));
        shop.setDown(false);

        HostedRepository renamed = server.create("renamed");
        renamed.redirectTo(shop);
        assertThat(ask(renamed.url())).isInstanceOf(Visibility.Public.class);
        shop.setPublicAccess(Access.NONE);
        assertThat(List.of(probe.ask(), ask(renamed.url()))).containsOnly(PRIVATE);
        assertThat(ask("file://" + shop.path())).isEqualTo(PRIVATE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | WWW-Authenticate: Basic realm="git"  |                               | Private
            403 | Content-Type: text/plain             |                               | Private
            404 | Content-Type: text/html              | <html>                        | Private
            302 | Location: /users/sign_in             |                               | Private
            200 | Content-Type: text/html              | <html>Sign in                 | Private
            203 | Content-Type: text/html              | <html>Sign in                 | Private
            200 | Content-Type: text/plain             |                               | Private
            200 | Content-Type: text/plain             | 001e# service=git-upload-pack | Public
            200 | Content-Type: application/x-git-upload-pack-advertisement | 001d# service=git-upload-pack0000001cERR Git access forbidden | Private
            200 | Content-Type: application/x-git-upload-pack-advertisement | 001cERR Repository not found | Private
            200 | Content-Type: application/x-git-upload-pack-advertisement | 0016ERR Server is busy | Unknown
            302 | Location: /again/info/refs           |                               | Unknown
            403 | X-RateLimit-Remaining: 0             |                               | Unknown
            407 | Content-Type: text/plain             |                               | Unknown
            429 | Content-Type: text/plain             |                               | Unknown
            502 | Content-Type: text/html              | <html>                        | Unknown
            """)
    void eachAnswerHasItsMeaningAndNoRequestCarriesALogin(int status, String header, String body, String meaning)
            throws IOException {
        List<String> sent = new CopyOnWriteArrayList<>();
        HttpServer web = serve(exchange -> {
            sent.add(exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().entrySet());
            exchange.getResponseHeaders().set(header.split(": ", 2)[0], header.split(": ", 2)[1]);
            byte[] bytes = body == null ? new byte[0] : body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
            exchange.close();
        });
        try {
            String url = "http://planted-user@127.0.0.1:" + web.getAddress().getPort() + "/shop.git";
            Visibility answer = new VisibilityProbe(new Remote(url, credentials("password", "planted"))).ask();

            assertThat(answer.getClass().getSimpleName()).isEqualTo(meaning);
            assertThat(sent).isNotEmpty().noneMatch(request -> request.matches("(?i).*(authorization|planted).*"));
        } finally {
            web.stop(0);
        }
    }

    @Test
    void aRepositoryThatAWebServerHandsOutAsFilesIsPublicEvenWhileEmpty() throws Exception {
        HostedRepository empty = server.create("empty");
        for (Path bare : List.of(shop.path(), empty.path())) {
            git("--git-dir=" + bare, "update-server-info");
            HttpServer web = serve(exchange -> {
                byte[] file = Files.readAllBytes(
                        bare.resolve(exchange.getRequestURI().getPath().substring(1)));
                exchange.sendResponseHeaders(200, file.length == 0 ? -1 : file.length);
                exchange.getResponseBody().write(file);
                exchange.close();
            });
            try {
                assertThat(ask("http://127.0.0.1:" + web.getAddress().getPort()))
                        .isInstanceOf(Visibility.Public.class);
            } finally {
                web.stop(0);
            }
        }
    }

    @Test
    void anSshUrlIsJudgedByItsHostsHttpsAddress() throws IOException {
        VisibilityProbe sawItPrivate;
        VisibilityProbe sawItPublic;
        int port;
        try (GitServer web = PrivateAuthority.gitServer(folder.resolve("web"))) {
            HostedRepository hosted = web.create("acme/shop");
            port = URI.create(web.url()).getPort();
            Visibility open = new Visibility.Public(hosted.url());
            sawItPublic = overSsh("git@127.0.0.1:acme/shop.git", port, web.caPem());
            assertThat(sawItPublic.ask()).isEqualTo(open);
            assertThat(overSsh("ssh://git@127.0.0.1:2222/acme/shop.git", port, "")
                            .ask())
                    .as("under an authority that nobody supplied")
                    .isEqualTo(open);
            assertThat(ask(hosted.url())).as("which an https URL needs").isInstanceOf(Visibility.Unknown.class);
            web.create("scm/acme/tools");
            assertThat(overSsh("ssh://git@127.0.0.1:7999/acme/tools.git", port, "")
                            .ask())
                    .as("Bitbucket Server")
                    .isInstanceOf(Visibility.Public.class);

            hosted.setPublicAccess(Access.NONE);
            sawItPrivate = overSsh("git@127.0.0.1:acme/shop.git", port, "");
            assertThat(sawItPrivate.ask()).isEqualTo(PRIVATE);
            web.setDown(true);
            assertThat(overSsh("git@127.0.0.1:acme/shop.git", port, "").ask()).isInstanceOf(Visibility.Unknown.class);
            web.setDown(false);
            web.setHanging(true);
            assertThat(overSsh("git@127.0.0.1:acme/shop.git", port, "").ask()).isInstanceOf(Visibility.Unknown.class);
            web.setHanging(false);
        }

        assertThat(overSsh("git@127.0.0.1:acme/shop.git", port, "").ask())
                .as("a host with no HTTPS")
                .isEqualTo(PRIVATE);
        assertThat(sawItPrivate.ask()).as("a web server that has stopped").isInstanceOf(Visibility.Unknown.class);
        assertThat(sawItPublic.ask()).isInstanceOf(Visibility.Public.class);
    }

    /** The alerts are handshake_failure, bad_certificate, internal_error and unrecognized_name. */
    @ParameterizedTest
    @ValueSource(bytes = {40, 42, 80, 112})
    void anSshHostThatTurnsTheHandshakeDownServesNoStranger(byte alert) throws Exception {
        try (ServerSocket web = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            CompletableFuture<Visibility> answer =
                    CompletableFuture.supplyAsync(overSsh("git@127.0.0.1:acme/shop.git", web.getLocalPort(), "")::ask);
            web.setSoTimeout(30_000);
            try (Socket client = web.accept()) {
                client.getOutputStream().write(new byte[] {21, 3, 3, 0, 2, 2, alert});

                assertThat(answer.get()).isEqualTo(PRIVATE);
            }
        }
    }

    private static VisibilityProbe overSsh(String url, int httpsPort, String authority) {
        Credentials key = credentials("identity", "unused", "known_hosts", "unused", "ca.crt", authority);
        return new VisibilityProbe(new Remote(url, key), Duration.ofSeconds(4), httpsPort);
    }

    private static Visibility ask(String url) {
        return new VisibilityProbe(new Remote(url, Credentials.NONE)).ask();
    }

    private static HttpServer serve(HttpHandler handler) throws IOException {
        HttpServer web = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        web.createContext("/", handler);
        web.start();
        return web;
    }
}
