package dev.roundtrip.git.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.GitException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS that trusts the runtime's certificate authorities, those of the system's PEM bundle, and private ones. */
public final class Trust {
    private static final Logger LOG = LoggerFactory.getLogger(Trust.class);
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----");

    /** Read on the first use of TLS. */
    private static final class Machine {
        static final Set<Certificate> AUTHORITIES = authorities();
        static final SSLSocketFactory TLS = trusting(AUTHORITIES);
    }

    /** Takes any certificate. */
    private static final class Unverified implements X509TrustManager {
        static final SSLSocketFactory TLS = sockets(new Unverified());

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            throw new CertificateException("This is for clients only.");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }

    private Trust() {}

    /** Only for a request that carries no credentials and no data, and whose answer is not deployed. */
    public static SSLSocketFactory unverified() {
        return Unverified.TLS;
    }

    public static Set<Certificate> systemAuthorities() {
        return Set.copyOf(Machine.AUTHORITIES);
    }

    static SSLSocketFactory system() {
        return Machine.TLS;
    }

    static SSLSocketFactory adding(String pem) throws GitException {
        try {
            List<Certificate> trusted = new ArrayList<>(parse(pem));
            if (trusted.isEmpty()) {
                throw new CertificateException("no certificate");
            }
            trusted.addAll(Machine.AUTHORITIES);
            return trusting(trusted);
        } catch (CertificateException e) {
            throw new GitException(
                    "The Secret's ca.crt holds no readable certificate. Put the certificate authority's "
                            + "certificate there in PEM form, starting with -----BEGIN CERTIFICATE-----.",
                    e);
        }
    }

    private static Collection<? extends Certificate> parse(String pem) throws CertificateException {
        return CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)));
    }

    private static Set<Certificate> authorities() {
        Set<Certificate> trusted = new HashSet<>();
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            for (TrustManager manager : factory.getTrustManagers()) {
                if (manager instanceof X509TrustManager x509) {
                    trusted.addAll(List.of(x509.getAcceptedIssuers()));
                }
            }
        } catch (GeneralSecurityException e) {
            LOG.warn("Cannot read the Java runtime's certificate authorities: {}", e.getMessage());
        }
        bundle().ifPresent(file -> read(file, trusted));
        return trusted;
    }

    private static Optional<Path> bundle() {
        String named = System.getenv("SSL_CERT_FILE");
        return named != null && !named.isEmpty()
                ? Optional.of(Path.of(named))
                : Stream.of(
                                "/etc/ssl/certs/ca-certificates.crt",
                                "/etc/pki/tls/certs/ca-bundle.crt",
                                "/etc/ssl/ca-bundle.pem",
                                "/etc/ssl/cert.pem")
                        .map(Path::of)
                        .filter(Files::isReadable)
                        .findFirst();
    }

    /** One certificate that Java cannot parse must not cost the others. */
    private static void read(Path bundle, Set<Certificate> into) {
        try {
            for (Matcher block = BLOCK.matcher(Files.readString(bundle, ISO_8859_1)); block.find(); ) {
                try {
                    into.addAll(parse(block.group()));
                } catch (CertificateException e) {
                    LOG.warn("Skipping a certificate in {}: {}", bundle, e.getMessage());
                }
            }
        } catch (IOException e) {
            LOG.warn("Cannot read the certificate authorities in {}. Check SSL_CERT_FILE.", bundle);
        }
    }

    private static SSLSocketFactory trusting(Collection<Certificate> authorities) {
        return sockets(managers(authorities));
    }

    /** What trusts these authorities and no others. */
    public static TrustManager[] managers(Collection<? extends Certificate> authorities) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : authorities) {
                store.setCertificateEntry("ca" + store.size(), authority);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Every Java runtime has TLS.", e);
        }
    }

    private static SSLSocketFactory sockets(TrustManager... trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust, null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has TLS.", e);
        }
    }
}
