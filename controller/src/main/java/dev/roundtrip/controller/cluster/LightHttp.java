package dev.roundtrip.controller.cluster;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.TlsVersion;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.net.http.HttpClient;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Comparator;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;

/** The JDK's HTTP client, set up to take as little of the processor as it can. */
public final class LightHttp extends JdkHttpClientFactory {
    private final Config config;

    LightHttp(Config config) {
        this.config = config;
    }

    /** Has another core work out the tables of the first handshake, which takes as long as reading a kubeconfig. */
    public static void warmUp() {
        Thread.ofPlatform().daemon().name("tls").start(() -> {
            try {
                KeyPairGenerator curve = KeyPairGenerator.getInstance("EC");
                curve.initialize(256);
                curve.generateKeyPair();
                KeyPairGenerator.getInstance("X25519").generateKeyPair();
                cipherSuites();
            } catch (GeneralSecurityException | IllegalStateException _) {
                // The handshake says what is missing, if it needs that.
            }
        });
    }

    /** No callback of ours blocks, and passing each step of a request to a pool's thread costs more than the step. */
    @Override
    protected HttpClient.Builder createNewHttpClientBuilder() {
        return HttpClient.newBuilder().executor(Runnable::run);
    }

    @Override
    protected void additionalConfig(HttpClient.Builder builder) {
        builder.sslParameters(new SSLParameters(
                cipherSuites(),
                Stream.of(config.getTlsVersions()).map(TlsVersion::javaName).toArray(String[]::new)));
    }

    /** The JDK's own, with ChaCha20 first. Only the optimising compiler, which is off, uses the processor's AES. */
    private static String[] cipherSuites() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[0], new TrustManager[0], null);
            return Stream.of(context.getDefaultSSLParameters().getCipherSuites())
                    .sorted(Comparator.comparing(suite -> !suite.contains("CHACHA20")))
                    .toArray(String[]::new);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
