package dev.roundtrip.git.signing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.ExplainedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.sshd.common.NamedResource;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.loader.openssh.kdf.BCryptKdfOptions;
import org.apache.sshd.common.util.security.SecurityUtils;
import org.jspecify.annotations.Nullable;

/** A private SSH key from a Secret. It is decrypted on first use, which takes a noticeable time by design. */
public final class SshKey {
    private static final int MOST_KDF_ROUNDS = 1024;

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

    public String fingerprint() throws ExplainedException {
        return KeyUtils.getFingerPrint(pair().getPublic());
    }

    private KeyPair read() throws ExplainedException {
        AtomicBoolean encrypted = new AtomicBoolean();
        BCryptKdfOptions.setMaxAllowedRounds(MOST_KDF_ROUNDS);
        try {
            Iterable<KeyPair> pairs = SecurityUtils.loadKeyPairIdentities(
                    null,
                    NamedResource.ofName("identity"),
                    new ByteArrayInputStream(text.getBytes(UTF_8)),
                    (_, _, _) -> {
                        encrypted.set(true);
                        return passphrase;
                    });
            if (pairs != null && pairs.iterator().hasNext()) {
                return pairs.iterator().next();
            }
        } catch (IOException | GeneralSecurityException | RuntimeException _) {
            // Its message may quote the key.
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
