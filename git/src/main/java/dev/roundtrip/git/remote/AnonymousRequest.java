package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.Trust;
import dev.roundtrip.git.net.WebClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;

/**
 * The first request of {@code git clone}, as a stranger would send it.
 *
 * @param verified whether the server's certificate is checked
 */
record AnonymousRequest(WebClient connections, RetryAfter pause, Duration timeout, boolean verified) {
    private static final String REFS = "/info/refs";
    private static final int MOST_REDIRECTS = 10;
    private static final int ENOUGH_TO_TELL = 200;
    private static final Duration LONGEST_CONNECT = Duration.ofSeconds(5);

    /** How a list of refs begins in the smart protocol, and in the dumb one that a plain web server speaks. */
    private static final Pattern REF_LIST =
            Pattern.compile("[0-9a-f]{4}(# service=git-upload-pack|version 2)|[0-9a-f]{40,64}\t");

    /** Servers built on JGit may refuse with status 200, and an error where the refs would be. */
    private static final Pattern ERROR =
            Pattern.compile("(?:[0-9a-f]{4}# service=git-upload-pack\n?0000)?[0-9a-f]{4}ERR (.*)", Pattern.DOTALL);

    private static final Pattern DENIAL = Pattern.compile(
            "(?i)not (found|exist|enabled|permitted|exported)|no such|forbidden|denied|permission|authenticat|authoriz");

    /**
     * Whether the server lists the repository's refs.
     *
     * @throws IOException if it gives no answer either way
     */
    boolean mayRead(String repository) throws IOException {
        URI uri = URI.create(repository.replaceFirst("/$", "") + REFS + "?service=git-upload-pack");
        for (int redirects = 0; redirects < MOST_REDIRECTS; redirects++) {
            HttpURLConnection request = open(uri);
            int status = request.getResponseCode();
            String location = request.getHeaderField("Location");
            if (status / 100 == 2) {
                return listsRefs(request, uri);
            }
            close(request);
            if (status / 100 != 3 || location == null) {
                requireDenial(request, status);
                return false;
            }
            uri = uri.resolve(location.replace(" ", "%20"));
            // A repository that has moved keeps the end of the path. Anything else is a login page.
            if (!String.valueOf(uri.getPath()).endsWith(REFS)
                    || !String.valueOf(uri.getScheme()).matches("https?")) {
                return false;
            }
        }
        throw new ExplainedException(repository + " redirects more than " + MOST_REDIRECTS + " times.");
    }

    private HttpURLConnection open(URI uri) throws IOException {
        HttpURLConnection request = connections.open(uri.toURL());
        if (!verified && request instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(Trust.unverified());
            secure.setHostnameVerifier((_, _) -> true);
        }
        request.setConnectTimeout((int) Math.min(timeout.toMillis(), LONGEST_CONNECT.toMillis()));
        request.setReadTimeout((int) timeout.toMillis());
        request.setUseCaches(false);
        // Filters against crawlers let Git through by its name, and show all others a page.
        request.setRequestProperty("User-Agent", "git/2 (Roundtrip)");
        request.setRequestProperty("Accept", "*/*");
        request.setRequestProperty("Git-Protocol", "version=2");
        return request;
    }

    private boolean listsRefs(HttpURLConnection request, URI uri) throws IOException {
        String beginning = beginning(request);
        Matcher error = ERROR.matcher(beginning);
        if (error.matches()) {
            if (DENIAL.matcher(error.group(1)).find()) {
                return false;
            }
            throw new ExplainedException("The server answers a request with no login with an error: "
                    + RemoteAddress.line(error.group(1)).replaceFirst("\\.$", "") + ".");
        }
        if (String.valueOf(request.getContentType()).startsWith("application/x-git-")
                || REF_LIST.matcher(beginning).lookingAt()) {
            return true;
        }
        if (!beginning.isEmpty()) {
            return false;
        }
        // A plain web server has an empty list for an empty repository, so only HEAD shows that it is one.
        HttpURLConnection head = open(uri.resolve("../HEAD"));
        if (head.getResponseCode() != 200) {
            close(head);
            return false;
        }
        return beginning(head).startsWith("ref: ");
    }

    /** An outage, a rate limit or a proxy's own refusal says nothing about the repository. */
    private void requireDenial(HttpURLConnection request, int status) throws IOException {
        pause.heed(request);
        boolean limited = request.getHeaderField("Retry-After") != null
                || "0".equals(request.getHeaderField("X-RateLimit-Remaining"));
        if (status / 100 != 4 || status == 407 || status == 408 || status == 429 || limited) {
            throw new HttpSession.Rejection(status == 403 ? 429 : status, "", "");
        }
    }

    private static String beginning(HttpURLConnection request) throws IOException {
        try (InputStream body = request.getInputStream()) {
            return new String(body.readNBytes(ENOUGH_TO_TELL), ISO_8859_1);
        }
    }

    /** Gives the connection back for the next request. */
    private static void close(HttpURLConnection request) throws IOException {
        InputStream body = request.getResponseCode() >= 400 ? request.getErrorStream() : request.getInputStream();
        if (body != null) {
            body.close();
        }
    }
}
