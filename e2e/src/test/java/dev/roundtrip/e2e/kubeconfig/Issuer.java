package dev.roundtrip.e2e.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;

/**
 * An OIDC issuer that takes each refresh token once, and the client's login only in the form. Under {@code /realm/plain}
 * it names a token endpoint without TLS.
 */
final class Issuer implements AutoCloseable {
    static final String EXPIRED = token(1);

    final List<String> issued = new CopyOnWriteArrayList<>();
    volatile boolean givesExpiredTokens;
    private final HttpsServer server =
            HttpsServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    private final String place = "://127.0.0.1:" + server.getAddress().getPort();

    Issuer(SSLContext tls) throws IOException {
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        String metadata = "{\"token_endpoint\": \"%s/token\"}";
        server.createContext(
                "/realm/.well-known/openid-configuration",
                call -> answer(call, 200, metadata.formatted("https" + place)));
        server.createContext("/realm/plain/", call -> answer(call, 200, metadata.formatted("http" + place)));
        server.createContext("/token", this::refresh);
        server.start();
    }

    /** The fields of a kubeconfig's user. */
    String user(Path authority, String idToken) {
        return ("auth-provider: {name: oidc, config: {idp-issuer-url: 'https%s/realm', idp-certificate-authority: %s,"
                        + " client-id: shop, client-secret: 'p&ss', id-token: '%s', refresh-token: %s}}")
                .formatted(place, authority, idToken, refreshToken());
    }

    String latest() {
        return issued.getLast();
    }

    String refreshToken() {
        return "once-" + issued.size();
    }

    private void refresh(HttpExchange call) throws IOException {
        String form = new String(call.getRequestBody().readAllBytes(), UTF_8);
        Set<String> wanted = Set.of(
                "grant_type=refresh_token",
                "refresh_token=" + refreshToken(),
                "client_id=shop",
                "client_secret=p%26ss");
        if (!wanted.equals(Set.of(form.split("&", -1)))) {
            answer(call, 400, "{\"error\": \"invalid_grant\", \"error_description\": \"" + form + "\"}");
            return;
        }
        issued.add(token(issued.size() + (givesExpiredTokens ? 2 : Instant.now().getEpochSecond() + 3600)));
        answer(call, 200, """
                {"access_token": "unused", "id_token": "%s", "refresh_token": "%s"}""".formatted(latest(), refreshToken()));
    }

    private static String token(long expiry) {
        byte[] claims = ("{\"exp\": " + expiry + "}").getBytes(UTF_8);
        return "head." + Base64.getUrlEncoder().withoutPadding().encodeToString(claims) + ".signature";
    }

    private static void answer(HttpExchange call, int code, String json) throws IOException {
        try (call) {
            byte[] body = json.getBytes(UTF_8);
            call.getResponseHeaders().set("Content-Type", "application/json");
            call.sendResponseHeaders(code, body.length);
            call.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
