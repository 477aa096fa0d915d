package dev.roundtrip.git.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.GitException;
import java.io.ByteArrayInputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrustTest {
    private static final String DAMAGED = pem("CERTIFICATE", new byte[] {0x30, 3, 2, 1, 0});

    @Test
    void aSecretsAuthoritiesAreReadFromPemAndFromPkcs7() throws Exception {
        X509Certificate one = authority("one");
        X509Certificate two = authority("two");
        byte[] both = CertificateFactory.getInstance("X.509")
                .generateCertPath(List.of(one, two))
                .getEncoded("PKCS7");

        assertThat(trusted(pem(one) + pem(two))).contains(one, two);
        assertThat(trusted(pem("PKCS7", both))).contains(one, two);
    }

    @Test
    void oneUnreadableCertificateInASecretIsAnError() throws Exception {
        String authorities = pem(authority("good")) + DAMAGED;

        assertThatThrownBy(() -> new WebClient(authorities))
                .isInstanceOf(GitException.class)
                .hasMessageContaining("ca.crt");
    }

    @Test
    void theSystemsBundleGivesOnlyItsPlainReadableCertificates(@TempDir Path folder) throws Exception {
        X509Certificate good = authority("good");
        String withSettings = pem("TRUSTED CERTIFICATE", authority("rejected").getEncoded());
        Path bundle = Files.writeString(folder.resolve("bundle.pem"), DAMAGED + withSettings + pem(good));

        assertThat(Trust.readBundle(bundle)).containsExactly(good);
    }

    private static X509Certificate[] trusted(String authorities) throws GitException {
        return ((X509TrustManager) Trust.systemAnd(authorities)[0]).getAcceptedIssuers();
    }

    private static X509Certificate authority(String name) throws Exception {
        KeyPair key = KeyPairGenerator.getInstance("EC").generateKeyPair();
        X500Name subject = new X500Name("CN=" + name);
        Date now = Date.from(Instant.now());
        byte[] der = new JcaX509v3CertificateBuilder(subject, BigInteger.ONE, now, now, subject, key.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(key.getPrivate()))
                .getEncoded();
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
    }

    private static String pem(X509Certificate certificate) throws Exception {
        return pem("CERTIFICATE", certificate.getEncoded());
    }

    private static String pem(String label, byte[] der) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END " + label
                + "-----\n";
    }
}
