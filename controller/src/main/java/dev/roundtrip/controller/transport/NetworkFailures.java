package dev.roundtrip.controller.transport;

import java.io.EOFException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Says in plain words why a request got no answer. The JDK's own are often missing, or are class names. */
public final class NetworkFailures {
    private NetworkFailures() {}

    public static String describe(Throwable failure) {
        List<Throwable> chain = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .toList();
        if (has(chain, UnresolvedAddressException.class, UnknownHostException.class)) {
            return "the host's name is not known";
        }
        if (has(chain, TimeoutException.class, HttpTimeoutException.class)) {
            return "timed out";
        }
        if (has(chain, CertificateExpiredException.class, CertificateNotYetValidException.class)) {
            return "its certificate has expired or is not yet valid";
        }
        if (has(chain, CertPathBuilderException.class, CertPathValidatorException.class)) {
            return "its certificate is not signed by the kubeconfig's certificate authority";
        }
        String words = Objects.requireNonNullElse(chain.getLast().getMessage(), "");
        if (has(chain, CertificateException.class) && words.startsWith("No ")) {
            return "its certificate is for another name, which the kubeconfig's tls-server-name can give";
        }
        if (words.isEmpty() && has(chain, ConnectException.class)) {
            return "connection refused";
        }
        return words.isEmpty() || has(chain, EOFException.class) ? "the connection was closed" : words;
    }

    private static boolean has(List<Throwable> chain, Class<?>... types) {
        return Stream.of(types).anyMatch(type -> chain.stream().anyMatch(type::isInstance));
    }
}
