package dev.roundtrip.git.net;

import dev.roundtrip.git.Causes;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Why a server gave no response, in plain words. The JDK's own messages are often missing or are class names. */
public enum NetworkFailure {
    UNKNOWN_HOST("its host name is unknown", "Check the URL's spelling, and DNS"),
    TIMEOUT("it did not answer in time", "Check that the server is up and that no firewall is in the way"),
    EXPIRED("TLS failed, because its certificate has expired or is not yet valid", "Check this machine's clock too"),
    UNTRUSTED(
            "TLS failed, because its certificate is not trusted",
            "If a private authority signed it, put that authority's certificate in the Secret's ca.crt"),
    WRONG_NAME("TLS failed, because its certificate is for another name", "Check the URL's host name"),
    TLS("TLS failed", "Check that the port serves HTTPS"),
    REFUSED("the connection was refused", "Check the URL's host and port, and that the server is up"),
    CLOSED("the connection was closed", "Check the server and any proxy in front of it");

    public final String cause;
    public final String advice;

    NetworkFailure(String cause, String advice) {
        this.cause = cause;
        this.advice = advice;
    }

    /** Empty if it is not a network failure. */
    public static Optional<NetworkFailure> of(Throwable failure) {
        if (Causes.has(failure, UnknownHostException.class, UnresolvedAddressException.class)) {
            return Optional.of(UNKNOWN_HOST);
        } else if (Causes.has(
                failure, InterruptedIOException.class, TimeoutException.class, HttpTimeoutException.class)) {
            return Optional.of(TIMEOUT);
        } else if (Causes.has(failure, CertificateExpiredException.class, CertificateNotYetValidException.class)) {
            return Optional.of(EXPIRED);
        } else if (Causes.has(failure, CertPathBuilderException.class, CertPathValidatorException.class)) {
            return Optional.of(UNTRUSTED);
        } else if (Causes.has(failure, CertificateException.class)
                && Causes.rootMessage(failure).startsWith("No ")) {
            return Optional.of(WRONG_NAME);
        } else if (Causes.has(failure, SSLException.class)) {
            return Optional.of(TLS);
        } else if (Causes.has(failure, ConnectException.class, NoRouteToHostException.class)) {
            return Optional.of(REFUSED);
        }
        return Causes.has(failure, SocketException.class) ? Optional.of(CLOSED) : Optional.empty();
    }
}
