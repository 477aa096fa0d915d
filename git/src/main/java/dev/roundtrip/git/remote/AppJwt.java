package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** The JSON Web Token by which a GitHub App proves who it is. */
final class AppJwt {
    private AppJwt() {}

    /**
     * GitHub refuses one from the future, or that lasts more than ten minutes, so both ends allow for a minute's drift.
     *
     * @param app an ID or client ID, which needs no escaping
     * @param pem an RSA key, as PKCS#1 or PKCS#8
     */
    static String sign(String app, String pem, Instant now) throws ExplainedException {
        String claims = "{\"iat\":" + (now.getEpochSecond() - 60) + ",\"exp\":" + (now.getEpochSecond() + 9 * 60)
                + ",\"iss\":\"" + app + "\"}";
        String content =
                encode("{\"alg\":\"RS256\",\"typ\":\"JWT\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(read(pem));
            signature.update(content.getBytes(UTF_8));
            return content + "." + encode(signature.sign());
        } catch (GeneralSecurityException | IOException | RuntimeException _) {
            throw new ExplainedException("The Secret's githubAppPrivateKey is not an RSA private key in PEM form."
                    + " Store the file from the app's settings as it is.");
        }
    }

    private static PrivateKey read(String pem) throws IOException, InvalidKeyException {
        try (PEMParser parser = new PEMParser(new StringReader(pem))) {
            return new JcaPEMKeyConverter()
                    .getPrivateKey(
                            switch (parser.readObject()) {
                                case PEMKeyPair pair -> pair.getPrivateKeyInfo();
                                case PrivateKeyInfo info -> info;
                                case null, default -> throw new InvalidKeyException();
                            });
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
