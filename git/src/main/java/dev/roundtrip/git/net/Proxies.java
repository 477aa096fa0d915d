package dev.roundtrip.git.net;

import dev.roundtrip.git.Causes;
import dev.roundtrip.git.ExplainedException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses a server's proxy by the variables HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in upper or lower case. */
public final class Proxies {
    public static final Proxies SYSTEM = new Proxies(System.getenv());

    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");
    private static final Pattern TUNNEL_REFUSED =
            Pattern.compile("Unable to tunnel through proxy.{0,200}HTTP/\\S+ (\\d+)");

    private final Map<String, String> environment;

    public Proxies(Map<String, String> environment) {
        this.environment = environment;
    }

    public static String variableFor(HttpOrigin server) {
        return server.scheme().equals("https") ? "HTTPS_PROXY" : "HTTP_PROXY";
    }

    /** The proxy's URL, which has not been checked. Empty for a direct connection. */
    public Optional<String> urlFor(HttpOrigin server) {
        String value = variable(variableFor(server));
        boolean exempt = Stream.of(variable("NO_PROXY").toLowerCase(Locale.ROOT).split("[,\\s]+", -1))
                .anyMatch(rule -> !rule.isEmpty() && exempts(rule, bare(server.host()), server.port()));
        return value.isEmpty() || exempt
                ? Optional.empty()
                : Optional.of(value.contains("://") ? value : "http://" + value);
    }

    /** As {@link #urlFor}, for {@link WebClient}, which can use only a plain HTTP proxy. */
    Optional<ProxyUrl> plainProxyFor(HttpOrigin server) throws ExplainedException {
        Optional<String> url = urlFor(server);
        Optional<ProxyUrl> proxy = url.flatMap(ProxyUrl::parse);
        if (url.isPresent() && !proxy.map(ProxyUrl::scheme).orElse("").equals("http")) {
            throw new ExplainedException(
                    variableFor(server) + " is not the URL of a plain HTTP proxy. " + ProxyUrl.ADVICE + ".");
        }
        return proxy;
    }

    /** The cause and the remedy, if a request to this server failed at the proxy. */
    public Optional<String> explain(HttpOrigin server, Throwable failure) {
        String advice = ". Check " + variableFor(server) + ", or add " + server.host() + " to NO_PROXY.";
        try {
            return plainProxyFor(server)
                    .flatMap(proxy -> problem(failure, server.host())
                            .map(problem -> "The proxy " + proxy + " " + problem + advice));
        } catch (ExplainedException e) {
            return Optional.of(e.getMessage());
        }
    }

    private static Optional<String> problem(Throwable failure, String host) {
        Optional<String> status = Causes.of(failure)
                .map(cause -> TUNNEL_REFUSED.matcher(String.valueOf(cause.getMessage())))
                .filter(Matcher::find)
                .map(tunnel -> tunnel.group(1))
                .findFirst();
        if (status.equals(Optional.of("407"))
                || HttpStatusException.find(failure, 407).isPresent()) {
            return Optional.of("wants a login, or refused the one that it got (HTTP 407)");
        }
        if (status.isPresent()) {
            return Optional.of("did not connect to " + host + " (HTTP " + status.get() + ")");
        }
        return Causes.has(failure, UnknownHostException.class, SocketException.class, SocketTimeoutException.class)
                ? Optional.of("is unreachable, or got no answer from " + host)
                : Optional.empty();
    }

    private String variable(String name) {
        String upper = environment.getOrDefault(name, "");
        return (upper.isBlank() ? environment.getOrDefault(name.toLowerCase(Locale.ROOT), "") : upper).strip();
    }

    private static boolean exempts(String rule, String host, int port) {
        Matcher withPort = WITH_PORT.matcher(rule);
        if (withPort.matches()) {
            return Integer.parseInt(withPort.group(2)) == port && exempts(withPort.group(1), host, port);
        }
        String domain = bare(rule).replaceFirst("^\\*?\\.", "");
        return rule.equals("*") || host.equals(domain) || host.endsWith("." + domain) || inRange(domain, host);
    }

    /** Host names are not resolved, so a CIDR range matches only a URL that contains an IP address. */
    private static boolean inRange(String range, String host) {
        try {
            String[] parts = range.split("/", 2);
            byte[] network = InetAddress.ofLiteral(parts[0]).getAddress();
            byte[] address = InetAddress.ofLiteral(host).getAddress();
            int hostBits = parts.length == 1 ? 0 : network.length * 8 - Integer.parseUnsignedInt(parts[1]);
            BigInteger difference = new BigInteger(1, network).xor(new BigInteger(1, address));
            return network.length == address.length && difference.bitLength() <= hostBits;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private static String bare(String host) {
        return host.replaceAll("^\\[|]$|\\.$", "");
    }
}
