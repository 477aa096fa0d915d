package dev.roundtrip.controller.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.cluster.target.ClusterIdentity;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpServerRequest;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides who is answered. The token opens everything. The cookie that comes with the first page opens only the page's
 * own files: a browser sends it to every port of this host, and with requests that other sites make.
 */
final class AccessControl {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d{1,5})?");

    private final String token = secret();
    private final String pass = secret();

    String token() {
        return token;
    }

    /** Any other name could be one that a web site has pointed at this machine. */
    static boolean isForLoopback(HttpServerRequest request) {
        return LOOPBACK.matcher(String.valueOf(request.getHeader("Host"))).matches();
    }

    boolean opensData(HttpServerRequest request) {
        return same("Bearer " + token, request.getHeader("Authorization"));
    }

    /** Also hands out the cookie, to a request with the token in its address. */
    boolean opensFiles(HttpServerRequest request) {
        String name = "roundtrip-" + request.localAddress().port();
        if (same(token, request.getParam("token"))) {
            request.response()
                    .addCookie(Cookie.cookie(name, pass)
                            .setPath("/")
                            .setHttpOnly(true)
                            .setSameSite(CookieSameSite.LAX));
            return true;
        }
        Cookie cookie = request.getCookie(name);
        return opensData(request) || (cookie != null && same(pass, cookie.getValue()));
    }

    private static boolean same(String expected, @Nullable String given) {
        return given != null && MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
    }

    private static String secret() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(ClusterIdentity.randomKey());
    }
}
