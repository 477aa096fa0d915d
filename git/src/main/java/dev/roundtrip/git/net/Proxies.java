package dev.roundtrip.git.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which proxy the variables HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case, name for a server. */
public final class Proxies {
    /** @param user empty if the proxy needs no login */
    record Server(String host, int port, String user, String password) {
        @Override
        public String toString() {
            return host + ":" + port;
        }
    }

    private static final Pattern PROXY =
            Pattern.compile("(?i)(?:http://)?(?:(?<user>[^:/]*)(?::(?!//)(?<password>.*))?@)?(?<host>[^@/]+)/?");
    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");

    private final Map<String, String> environment;

    public Proxies(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Empty for a direct connection. */
    Optional<Server> to(String scheme, String host, int port) throws ExplainedException {
        String name = scheme.equals("https") ? "HTTPS_PROXY" : "HTTP_PROXY";
        String value = variable(name);
        return value.isEmpty() || isExempt(scheme, host, port) ? Optional.empty() : Optional.of(parse(name, value));
    }

    /** @param port -1 for the scheme's own */
    public boolean isExempt(String scheme, String host, int port) {
        int effective = port > 0 ? port : scheme.equals("https") ? 443 : 80;
        return List.of(variable("NO_PROXY").toLowerCase(Locale.ROOT).split("[,\\s]+", -1)).stream()
                .anyMatch(rule -> !rule.isEmpty() && exempts(rule, bare(host.toLowerCase(Locale.ROOT)), effective));
    }

    private String variable(String name) {
        String upper = environment.getOrDefault(name, "").strip();
        return upper.isEmpty()
                ? environment.getOrDefault(name.toLowerCase(Locale.ROOT), "").strip()
                : upper;
    }

    private static Server parse(String name, String value) throws ExplainedException {
        try {
            Matcher parts = PROXY.matcher(value);
            URI place = parts.matches() ? new URI("http://" + parts.group("host")) : null;
            if (place != null && place.getHost() != null && place.getPort() <= 0xffff) {
                return new Server(
                        place.getHost(),
                        place.getPort() > 0 ? place.getPort() : 80,
                        decode(parts, "user"),
                        decode(parts, "password"));
            }
        } catch (URISyntaxException | IllegalArgumentException _) {
            // Its message would quote the password.
        }
        throw new ExplainedException(name + " is not the URL of a plain HTTP proxy. Write it like"
                + " http://user:password@proxy.example:3128, with %25 for a percent sign.");
    }

    private static String decode(Matcher parts, String group) {
        String text = parts.group(group);
        return text == null ? "" : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static boolean exempts(String rule, String host, int port) {
        Matcher withPort = WITH_PORT.matcher(rule);
        if (withPort.matches()) {
            return Integer.parseInt(withPort.group(2)) == port && exempts(withPort.group(1), host, port);
        }
        String domain = bare(rule).replaceFirst("^\\*?\\.", "");
        return rule.equals("*") || host.equals(domain) || host.endsWith("." + domain) || inRange(domain, host);
    }

    /** Names are never resolved: a range exempts only a URL that spells an address. */
    private static boolean inRange(String range, String host) {
        try {
            String[] parts = range.split("/", 2);
            byte[] network = InetAddress.ofLiteral(parts[0]).getAddress();
            byte[] address = InetAddress.ofLiteral(host).getAddress();
            int free = parts.length == 1 ? 0 : network.length * 8 - Integer.parseUnsignedInt(parts[1]);
            return network.length == address.length
                    && new BigInteger(1, network)
                                    .xor(new BigInteger(1, address))
                                    .bitLength()
                            <= free;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private static String bare(String host) {
        return host.replaceAll("^\\[|]$|\\.$", "");
    }
}
