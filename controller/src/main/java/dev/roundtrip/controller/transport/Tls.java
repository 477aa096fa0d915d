package dev.roundtrip.controller.transport;

import dev.roundtrip.controller.kubeconfig.ClientCertificate;
import dev.roundtrip.controller.kubeconfig.Endpoint;
import dev.roundtrip.git.net.Pem;
import dev.roundtrip.git.net.Trust;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Builds the TLS settings for a kubeconfig's cluster. */
final class Tls {
    private Tls() {}

    static SSLContext context(Endpoint endpoint, Optional<ClientCertificate> certificate) {
        KeyManager[] keys = certificate.map(SingleKeyManager::new).stream().toArray(KeyManager[]::new);
        SSLContext context = Trust.context(trust(endpoint), keys);
        return endpoint.serverName().isEmpty() ? context : ServerNameEngine.context(context, endpoint.serverName());
    }

    /** The JDK's cipher suites, with ChaCha20 first. Hardware AES needs the C2 compiler, which is switched off. */
    static SSLParameters parameters() {
        String[] suites =
                Trust.context(new TrustManager[0]).getDefaultSSLParameters().getCipherSuites();
        return new SSLParameters(
                Stream.of(suites)
                        .sorted(Comparator.comparing(suite -> !suite.contains("CHACHA20")))
                        .toArray(String[]::new),
                new String[] {"TLSv1.3", "TLSv1.2"});
    }

    /** A kubeconfig's certificate authority replaces the system's. */
    private static TrustManager[] trust(Endpoint endpoint) {
        if (endpoint.insecure()) {
            return Trust.anyCertificate();
        }
        return endpoint.authorities().isEmpty() ? Trust.system() : Trust.only(Pem.certificates(endpoint.authorities()));
    }

    /** Offers the certificate whichever issuers the server lists, as client-go does. */
    private static final class SingleKeyManager extends X509ExtendedKeyManager {
        private final ClientCertificate certificate;

        SingleKeyManager(ClientCertificate certificate) {
            this.certificate = certificate;
        }

        @Override
        public @Nullable String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
            return List.of(types).contains(certificate.key().getAlgorithm()) ? "only" : null;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return certificate.chain().toArray(X509Certificate[]::new);
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return certificate.key();
        }

        @Override
        public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public String[] getClientAliases(String type, Principal[] issuers) {
            return new String[0];
        }

        @Override
        public String[] getServerAliases(String type, Principal[] issuers) {
            return new String[0];
        }
    }
}
