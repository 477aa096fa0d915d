package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.net.WebClient;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.HttpRetryException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLException;
import org.eclipse.jgit.errors.NoRemoteRepositoryException;
import org.eclipse.jgit.errors.TooLargeObjectInPackException;
import org.eclipse.jgit.errors.TooLargePackException;
import org.eclipse.jgit.transport.URIish;

/** Turns a failed exchange with a server into its cause and the way out. */
public final class RemoteFailures {
    /** An SSH server took the key, but would not run Git. The message is in its own words. */
    static final class SshRefusal extends IOException {
        SshRefusal(String words) {
            super(words);
        }
    }

    private static final String ADD_LOGIN = "a Secret with username and password, or bearerToken, as secretRef";

    /** JGit has no type of exception for this. */
    private static final String UNPACKING = "during unpacking on the remote end: ";

    private final RemoteAddress address;
    private final boolean pushing;
    private final UnaryOperator<String> censor;

    public RemoteFailures(RemoteAddress address, boolean pushing) {
        this(address, pushing, UnaryOperator.identity());
    }

    /** @param censor is given whatever the server said, before that goes into a message */
    public RemoteFailures(RemoteAddress address, boolean pushing, UnaryOperator<String> censor) {
        this.censor = censor;
        this.address = address;
        this.pushing = pushing;
    }

    /** The cause is left out, since a library's text may quote a header. */
    public GitException explain(Throwable failure) {
        if (isFullDisk(failure)) {
            return new GitException("The disk of the data folder is full, so " + address.display()
                    + " cannot be cached. Give the folder more room, or empty it: it is only a cache.");
        }
        return new GitException(ofConnection(failure)
                .orElseGet(() -> "Cannot " + (pushing ? "push to " : "fetch ") + address.display() + ": "
                        + censor.apply(address.quote(innermost(failure)))
                        + ". If this lasts, check the URL and the server's log."));
    }

    /** Empty unless the server was out of reach or turned the request away. */
    public Optional<String> ofConnection(Throwable failure) {
        String url = address.display();
        URIish uri = address.uri();
        Optional<String> known = ExplainedException.findCause(failure, ExplainedException.class)
                .map(ExplainedException::getMessage)
                .or(() -> address.isHttp()
                        ? WebClient.explainProxyFailure(uri.getScheme(), uri.getHost(), uri.getPort(), failure)
                        : Optional.empty());
        if (known.isPresent()) {
            return known;
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = switch (cause) {
                case HttpSession.Rejection answer -> ofStatus(answer.status, answer.elsewhere) + said(answer.words);
                case SshRefusal refusal -> ofSsh() + said(String.valueOf(refusal.getMessage()));
                case HttpRetryException answer -> ofStatus(answer.responseCode(), "");
                case UnknownHostException _ -> "The host of " + url + " is unknown. Check the URL's spelling, and DNS.";
                case ConnectException _, NoRouteToHostException _ ->
                    "The connection to " + url
                            + " was refused. Check the URL's host and port, and that the server is up.";
                case InterruptedIOException _, TimeoutException _ ->
                    url + " did not answer in time. Check that the server is up and that no firewall is in the way.";
                case SocketException _ ->
                    "The connection to " + url + " broke. Check the server and any proxy before it.";
                case SSLException tls -> ofTls(tls);
                case NoRemoteRepositoryException missing
                when missing.getCause() == null -> "There is no repository at " + url + ". Check the URL.";
                default -> "";
            };
            if (!message.isEmpty()) {
                return Optional.of(message);
            }
        }
        return Optional.empty();
    }

    /** The server's words, if it turned down a push's data, as for its size, instead of answering for the branch. */
    public static Optional<String> ofPack(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = String.valueOf(cause.getMessage());
            if (cause instanceof HttpSession.Rejection answer && answer.status == 413) {
                return Optional.of("the push is too large (HTTP 413) " + answer.words);
            }
            if (cause instanceof TooLargeObjectInPackException || cause instanceof TooLargePackException) {
                return Optional.of("the push is too large");
            }
            int unpacking = message.indexOf(UNPACKING);
            if (unpacking >= 0) {
                return Optional.of("it could not unpack the push, which may be past a size limit: "
                        + message.substring(unpacking + UNPACKING.length()));
            }
        }
        return Optional.empty();
    }

    static boolean isUnauthorized(Throwable failure) {
        return ExplainedException.findCause(failure, HttpSession.Rejection.class)
                        .filter(answer -> answer.status == 401 && answer.elsewhere.isEmpty())
                        .isPresent()
                || ExplainedException.findCause(failure, HttpRetryException.class)
                        .filter(answer -> answer.responseCode() == 401)
                        .isPresent();
    }

    private String ofSsh() {
        return pushing
                ? "The SSH key may not push to " + address.display() + ". If it is read-only, give it write access,"
                        + " or name another in state.secretRef, or set state.enabled to false."
                : "The SSH key may not read " + address.display()
                        + ", or there is no such repository. Check the URL, and give the key access to it.";
    }

    private String ofStatus(int status, String elsewhere) {
        String url = address.display();
        boolean loggedIn = address.credentials().authorization().isPresent()
                || address.credentials().isGitHubApp();
        boolean denied = status == 401 || status == 403;
        if (!elsewhere.isEmpty() && (denied || status == 404)) {
            return url + " redirects to " + address.quote(elsewhere) + ", which answered HTTP " + status
                    + ". Credentials do not follow a redirect to another host: use the repository's new URL.";
        }
        if (denied && !loggedIn) {
            return url + " needs credentials" + (pushing ? " to push" : "") + ", and none were given. Name " + ADD_LOGIN
                    + ".";
        }
        if (address.credentials().isGitHubApp() && (denied || status == 404)) {
            return "The GitHub App may not " + (pushing ? "push to " : "read ") + url + " (HTTP " + status
                    + "). Check the URL, install the app on the repository, and give it "
                    + (pushing ? "write" : "read") + " access to Contents.";
        }
        if (pushing && (status == 403 || status == 404)) {
            return "The credentials may not push to " + url + " (HTTP " + status
                    + "). If they are read-only, give them "
                    + "write access, or name others in state.secretRef, or set state.enabled to false.";
        }
        return switch (status) {
            case 401 ->
                url
                        + " rejected the credentials. Check the Secret's username and password or token, which may have expired"
                        + (pushing ? " or be read-only." : ".");
            case 403 -> "The credentials may not read " + url + " (HTTP 403). Give them read access to the repository.";
            case 404 ->
                "There is no repository at " + url + " (HTTP 404). Check the URL; if the repository is private, "
                        + (loggedIn ? "give the credentials access to it." : "name " + ADD_LOGIN + ".");
            case 200 -> url + " answers, but not as a Git repository. Use the URL that git clone takes.";
            default ->
                url + " answered HTTP " + status
                        + (status >= 500 || status == 429
                                ? ". The server is down or busy; check it if this lasts."
                                : ". Check the URL.");
        };
    }

    private String said(String words) {
        return words.isBlank() ? "" : " The server said: " + censor.apply(address.quote(words));
    }

    private String ofTls(SSLException failure) {
        String reason = address.quote(innermost(failure));
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return "The certificate of " + address.display() + " is not trusted (" + reason
                        + "). If a private authority "
                        + "signed it, put that authority's certificate in the Secret's ca.crt; also check its host name and dates.";
            }
        }
        return "TLS with " + address.display() + " failed (" + reason + "). Check that the port serves HTTPS.";
    }

    static String innermost(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
    }

    /** A server's own full disk comes as one of JGit's exceptions. */
    public static boolean isFullDisk(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if ((cause.getClass() == IOException.class || cause instanceof FileSystemException)
                    && String.valueOf(cause.getMessage()).endsWith("No space left on device")) {
                return true;
            }
        }
        return false;
    }
}
