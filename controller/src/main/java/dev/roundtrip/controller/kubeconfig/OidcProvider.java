package dev.roundtrip.controller.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.kubeconfig.IssuedCredentialSource.Issued;
import dev.roundtrip.git.net.Urls;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A user's {@code auth-provider: oidc}. Like kubectl, it trades the refresh token for a new id-token when the old one
 * expires. It saves both in the kubeconfig, because the issuer may accept each refresh token only once.
 */
final class OidcProvider {
    private static final String ID_TOKEN = "id-token";
    private static final String REFRESH_TOKEN = "refresh-token";

    /** A token counts as expired this early, since clocks differ. */
    private static final Duration MARGIN = Duration.ofSeconds(10);

    private final Supplier<Optional<KubeconfigEntry>> rereadUser;
    private final Consumer<ObjectNode> save;
    private final ProcessEnvironment environment;
    private final IssuerClient issuerClient;
    private final Optional<ClientCertificate> certificate;

    /** The provider's config, as last read from the kubeconfig. */
    private KubeconfigEntry config;

    /** The current tokens. They are newer than those in {@link #config} if they could not be saved. */
    private ObjectNode tokens;

    /**
     * @param rereadUser reads the kubeconfig again
     * @param save sets fields of the provider's config in the kubeconfig, if it can
     */
    OidcProvider(
            KubeconfigEntry user,
            Supplier<Optional<KubeconfigEntry>> rereadUser,
            Consumer<ObjectNode> save,
            ProcessEnvironment environment,
            IssuerClient issuerClient) {
        String name = user.part("auth-provider").text("name");
        if (!name.equals("oidc")) {
            throw user.problem("kubectl no longer has the auth-provider " + name
                    + ". Have your cloud's command write the kubeconfig again, with a credential plugin");
        }
        this.rereadUser = rereadUser;
        this.save = save;
        this.environment = environment;
        this.issuerClient = issuerClient;
        this.certificate = ClientCertificate.of(user, Optional.empty());
        this.config = configOf(user);
        this.tokens = tokensOf(config);
    }

    /** The id-token, renewed first if it would expire within that time. */
    synchronized Issued fetch(Duration time) {
        // kubectl or a new login may have replaced the tokens meanwhile.
        rereadUser
                .get()
                .map(OidcProvider::configOf)
                .filter(now -> now.has(ID_TOKEN) || now.has(REFRESH_TOKEN))
                .filter(now -> !now.fields().equals(config.fields()))
                .ifPresent(now -> {
                    config = now;
                    tokens = tokensOf(now);
                });
        Instant expiry = expiryOf(Json.text(tokens, ID_TOKEN));
        if (Json.text(tokens, REFRESH_TOKEN).isEmpty()) {
            if (expiry.isBefore(Instant.now().minus(MARGIN))) {
                throw config.problem(
                        "its id-token is missing or has expired, and it has no refresh-token. Log in again");
            }
        } else if (expiry.isBefore(Instant.now().plus(time))) {
            tokens = refreshed();
            save.accept(tokens);
        }
        String token = Json.text(tokens, ID_TOKEN);
        if (!Credential.fitsInHeader(token)) {
            throw config.problem("its id-token holds a line break or a character that is not ASCII. Log in again");
        }
        return new Issued(new Credential(token, "", "", certificate), expiryOf(token));
    }

    private ObjectNode refreshed() {
        URI issuer = url(config.text("idp-issuer-url"), "its idp-issuer-url", List.of("http", "https"));
        String discovery = issuer + (issuer.toString().endsWith("/") ? "" : "/") + ".well-known/openid-configuration";
        JsonNode metadata = requireSuccess(send(URI.create(discovery), HttpRequest.newBuilder()));
        URI endpoint = url(
                Json.text(metadata, "token_endpoint"),
                "the token_endpoint of " + discovery,
                List.of(issuer.getScheme(), "https"));
        String grant = "grant_type=refresh_token&refresh_token=" + encode(Json.text(tokens, REFRESH_TOKEN));
        String id = encode(config.text("client-id"));
        String secret = encode(config.text("client-secret"));

        // Issuers differ in where they take the client's login. kubectl tries the same two places.
        HttpResponse<byte[]> response = send(endpoint, form(grant).header("Authorization", Urls.basicAuth(id, secret)));
        if (response.statusCode() / 100 != 2) {
            response = send(
                    endpoint, form(grant + "&client_id=" + id + (secret.isEmpty() ? "" : "&client_secret=" + secret)));
        }
        JsonNode body = requireSuccess(response);
        if (Json.text(body, "id_token").isEmpty()) {
            throw config.problem("its issuer sent no new id-token. Log in again, with the scope openid");
        }
        ObjectNode next = tokens.deepCopy().put(ID_TOKEN, Json.text(body, "id_token"));
        String refreshToken = Json.text(body, "refresh_token");
        return refreshToken.isEmpty() ? next : next.put(REFRESH_TOKEN, refreshToken);
    }

    private HttpResponse<byte[]> send(URI url, HttpRequest.Builder request) {
        String authorities = config.pem("idp-certificate-authority");
        Endpoint server =
                new Endpoint(url, authorities, "", false, Endpoint.proxy(config, url, environment), Json.ABSENT);
        try {
            return issuerClient.send(server, request.uri(url));
        } catch (IOException e) {
            throw cannotRenew(url.getHost() + " gave no answer: " + e.getMessage());
        }
    }

    /** An issuer's description of an error can quote the token, so only its code is shown. */
    private JsonNode requireSuccess(HttpResponse<byte[]> response) {
        JsonNode body = parse(response.body());
        if (response.statusCode() / 100 == 2) {
            return body;
        }
        String code = Json.text(body, "error");
        String detail = code.matches("[a-z_]{1,40}") ? ", " + code : "";
        throw cannotRenew(response.uri() + " answered HTTP " + response.statusCode() + detail + ". Log in again");
    }

    private URI url(String text, String what, List<String> schemes) {
        return Urls.parse(text)
                .filter(url -> schemes.contains(String.valueOf(url.getScheme())))
                .orElseThrow(() -> cannotRenew(what + " is not an https URL. Check idp-issuer-url"));
    }

    private KubeconfigException cannotRenew(String cause) {
        return config.problem("its id-token cannot be renewed, since " + cause);
    }

    private static HttpRequest.Builder form(String fields) {
        return HttpRequest.newBuilder()
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(fields));
    }

    /** A token without an expiry time counts as valid until the API server refuses it. */
    private static Instant expiryOf(String token) {
        String[] parts = token.split("\\.", -1);
        try {
            JsonNode claim = parse(Base64.getUrlDecoder().decode(parts.length == 3 ? parts[1] : ""))
                    .path("exp");
            if (claim.isNumber()) {
                return Instant.ofEpochSecond(Math.clamp(claim.asLong(0), 0, 1L << 40))
                        .minus(MARGIN);
            }
        } catch (IllegalArgumentException _) {
            // It is not a JWT.
        }
        return token.isEmpty() ? Instant.EPOCH : Instant.MAX;
    }

    private static JsonNode parse(byte[] json) {
        try {
            return Json.parseUntrusted(new String(json, UTF_8));
        } catch (JacksonException _) {
            return Json.ABSENT;
        }
    }

    private static KubeconfigEntry configOf(KubeconfigEntry user) {
        return user.part("auth-provider").part("config");
    }

    private static ObjectNode tokensOf(KubeconfigEntry config) {
        return Json.object()
                .put(ID_TOKEN, config.text(ID_TOKEN).strip())
                .put(REFRESH_TOKEN, config.text(REFRESH_TOKEN).strip());
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
