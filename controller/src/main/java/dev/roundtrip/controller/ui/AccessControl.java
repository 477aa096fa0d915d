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
 * Decides which requests are allowed. The token allows everything. The cookie that is set with the first page allows
 * only static files, because a browser also sends it to other ports of this host and with requests from other sites.
 */
final class AccessControl {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d{1,5})?");

    private final String token = secret();
    private final String cookieValue = secret();

    String token() {
        return token;
    }

    /** Prevents DNS rebinding: any other host name could be one that a web site has pointed at this machine. */
    static boolean isForLoopback(HttpServerRequest request) {
        return LOOPBACK.matcher(String.valueOf(request.getHeader("Host"))).matches();
    }

    boolean allowsData(HttpServerRequest request) {
        return same("Bearer " + token, request.getHeader("Authorization"));
    }

    /** Also sets the cookie if the request has the token in its URL. */
    boolean allowsFiles(HttpServerRequest request) {
        String name = "roundtrip-" + request.localAddress().port();
        if (same(token, request.getParam("token"))) {
            request.response()
                    .addCookie(Cookie.cookie(name, cookieValue)
                            .setPath("/")
                            .setHttpOnly(true)
                            .setSameSite(CookieSameSite.LAX));
            return true;
        }
        Cookie cookie = request.getCookie(name);
        return allowsData(request) || (cookie != null && same(cookieValue, cookie.getValue()));
    }

    private static boolean same(String expected, @Nullable String given) {
        return given != null && MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
    }

    private static String secret() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(ClusterIdentity.randomKey());
    }
}
