package dev.roundtrip.git.signing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.sshd.common.config.keys.loader.openssh.kdf.BCryptKdfOptions;
import org.apache.sshd.common.util.security.SecurityUtils;
import org.jspecify.annotations.Nullable;

/** A private SSH key from a Secret. Decrypting it is slow by design, so that is done once, on first use. */
public final class SshKey {
    private static final int MAX_KDF_ROUNDS = 1024;

    private final String text;
    private final String passphrase;
    private final String subject;
    private @Nullable KeyPair pair;

    /** @param subject names the key at the start of a message */
    public SshKey(String text, String passphrase, String subject) {
        this.text = text;
        this.passphrase = passphrase;
        this.subject = subject;
    }

    public synchronized KeyPair pair() throws ExplainedException {
        if (pair == null) {
            pair = read();
        }
        return pair;
    }

    private KeyPair read() throws ExplainedException {
        AtomicBoolean encrypted = new AtomicBoolean();
        BCryptKdfOptions.setMaxAllowedRounds(MAX_KDF_ROUNDS);
        try {
            InputStream in = new ByteArrayInputStream(text.getBytes(UTF_8));
            Iterable<KeyPair> pairs = SecurityUtils.loadKeyPairIdentities(null, () -> "identity", in, (_, _, _) -> {
                encrypted.set(true);
                return passphrase;
            });
            if (pairs != null && pairs.iterator().hasNext()) {
                return pairs.iterator().next();
            }
        } catch (IOException | GeneralSecurityException | RuntimeException _) {
            // The exception is dropped, because it may quote the key.
        }
        if (!encrypted.get()) {
            throw new ExplainedException(
                    subject + " is not a private SSH key. Store the whole file, from -----BEGIN on,"
                            + " of an ed25519, ECDSA or RSA key, and not the one that ends in .pub.");
        }
        throw new ExplainedException(subject
                + (passphrase.isEmpty() ? " has a passphrase." : " does not open with its passphrase.")
                + " Put the right one in the Secret's key password.");
    }
}
