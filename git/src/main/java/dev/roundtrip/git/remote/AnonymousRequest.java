package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.net.HttpStatusException;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.net.WebClient;
import dev.roundtrip.git.net.WebRequest;
import dev.roundtrip.git.net.WebResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sends the first request of {@code git clone} without credentials. */
record AnonymousRequest(WebClient client, RetryAfter retryAfter, Duration timeout) {
    private static final String REFS = "/info/refs";
    private static final int MAX_REDIRECTS = 10;
    private static final int BYTES_TO_READ = 200;
    private static final Duration MAX_CONNECT_TIME = Duration.ofSeconds(5);

    /** The start of a ref list in Git's smart protocol, or in the dumb protocol of a plain web server. */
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
        WebRequest request = request(uri).followRedirects(MAX_REDIRECTS, AnonymousRequest::isRefList);
        try (WebResponse response = request.send()) {
            Optional<String> location = response.header("Location");
            if (response.status() / 100 == 2) {
                return listsRefs(response, request.url());
            }
            if (response.status() / 100 != 3 || location.isEmpty()) {
                requireDenial(response);
            } else if (isRefList(request.url().resolve(location.get().replace(" ", "%20")))) {
                throw new ExplainedException(repository + " redirects more than " + MAX_REDIRECTS + " times.");
            }
            return false;
        }
    }

    /** A redirect for a moved repository keeps the end of the path. Any other redirect leads to a login page. */
    private static boolean isRefList(URI url) {
        return String.valueOf(url.getPath()).endsWith(REFS)
                && String.valueOf(url.getScheme()).matches("https?");
    }

    private WebRequest request(URI url) {
        return new WebRequest(client, url, timeout)
                .connectTimeout(Collections.min(List.of(timeout, MAX_CONNECT_TIME)))
                // Anti-crawler filters recognise Git by its user agent, and show all other clients a web page.
                .header("User-Agent", "git/2 (Roundtrip)")
                .header("Accept", "*/*")
                .header("Cache-Control", "no-cache")
                .header("Pragma", "no-cache")
                .header("Git-Protocol", "version=2");
    }

    private boolean listsRefs(WebResponse response, URI uri) throws IOException {
        String beginning = beginning(response);
        Matcher error = ERROR.matcher(beginning);
        if (error.matches()) {
            if (DENIAL.matcher(error.group(1)).find()) {
                return false;
            }
            throw new ExplainedException("The server answered an anonymous request with an error: "
                    + RemoteAddress.oneLine(error.group(1)).replaceFirst("\\.$", "") + ".");
        }
        if (response.hasType("application/x-git-")
                || REF_LIST.matcher(beginning).lookingAt()) {
            return true;
        }
        if (!beginning.isEmpty()) {
            return false;
        }
        // On a plain web server an empty repository has an empty ref list, so only HEAD shows that it exists.
        try (WebResponse head = request(uri.resolve("../HEAD")).send()) {
            return head.status() == 200 && beginning(head).startsWith("ref: ");
        }
    }

    /** An outage, a rate limit or a proxy's own refusal says nothing about the repository. */
    private void requireDenial(WebResponse response) throws IOException {
        retryAfter.start(response.retryAfter());
        int status = response.status();
        boolean limited = response.header("Retry-After").isPresent() || response.isRateLimitExhausted();
        if (status / 100 != 4 || status == 407 || status == 408 || status == 429 || limited) {
            throw new HttpStatusException(status == 403 ? 429 : status, "", Optional.empty());
        }
    }

    private static String beginning(WebResponse response) throws IOException {
        return new String(response.read(BYTES_TO_READ), ISO_8859_1);
    }
}
