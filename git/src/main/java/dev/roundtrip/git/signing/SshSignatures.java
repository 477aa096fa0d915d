package dev.roundtrip.git.signing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.roundtrip.git.ExplainedException;
import java.io.IOException;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.signature.BuiltinSignatures;
import org.apache.sshd.common.signature.Signature;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.common.util.buffer.ByteArrayBuffer;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.lib.GpgConfig;
import org.eclipse.jgit.lib.GpgSignature;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.SignatureVerifier.SignatureVerification;
import org.eclipse.jgit.signing.ssh.SigningKeyDatabase;
import org.eclipse.jgit.signing.ssh.SshSignatureVerifierFactory;

/** Signatures in OpenSSH's SSHSIG format, as {@code gpg.format=ssh} makes them. */
public final class SshSignatures {
    private static final String HASH = "sha512";

    static {
        // JGit has only one list of allowed signers for the whole process. So we let it accept any key and verify only
        // the signature, and findProblem checks the key.
        SigningKeyDatabase.setInstance(new SigningKeyDatabase() {
            @Override
            public boolean isRevoked(Repository repository, GpgConfig config, PublicKey key) {
                return false;
            }

            @Override
            public String isAllowed(
                    Repository repository, GpgConfig config, PublicKey key, String namespace, PersonIdent ident) {
                return "anyone";
            }
        });
    }

    private SshSignatures() {}

    /** What is wrong with the signature, if anything. */
    static Optional<String> findProblem(Repository repository, SignedObject signed, Set<String> trustedFingerprints) {
        try {
            SignatureVerification result = new SshSignatureVerifierFactory()
                    .create()
                    .verify(repository, new GpgConfig(new Config()), signed.content(), signed.signature());
            if (result.verified()) {
                return Optional.of(result.keyFingerprint())
                        .filter(key -> !trustedFingerprints.contains(key))
                        .map(key -> "is signed by the SSH key " + key + ", which is not in the Secret");
            }
        } catch (IOException | RuntimeException _) {
            // Malformed, which is reported below.
        }
        return Optional.of("has an SSH signature that does not match its content");
    }

    /** JGit's own signer takes keys only from files and agents. */
    public static GpgSignature sign(SshKey key, byte[] content) throws ExplainedException {
        KeyPair pair = key.pair();
        String type = KeyUtils.getKeyType(pair);
        String algorithm = type.equals("ssh-rsa") ? KeyUtils.RSA_SHA512_KEY_TYPE_ALIAS : type;
        Buffer signature = new ByteArrayBuffer();
        try {
            Buffer message = magic();
            putParameters(message);
            message.putBytes(MessageDigest.getInstance("SHA-512").digest(content));
            Signature signer = BuiltinSignatures.fromFactoryName(algorithm).create();
            signer.initSigner(null, pair.getPrivate());
            signer.update(null, message.getCompactData());
            signature.putString(algorithm);
            signature.putBytes(signer.sign(null));
        } catch (Exception e) {
            throw new ExplainedException("Cannot sign with a key of the type " + type
                    + ". Give state.signingKeyRef an ed25519, ECDSA or RSA key.");
        }
        Buffer blob = magic();
        blob.putUInt(1);
        blob.putPublicKey(pair.getPublic());
        putParameters(blob);
        blob.putBytes(signature.getCompactData());
        String body = Base64.getMimeEncoder(72, new byte[] {'\n'}).encodeToString(blob.getCompactData());
        String armor = "-----BEGIN SSH SIGNATURE-----\n" + body + "\n-----END SSH SIGNATURE-----";
        return new GpgSignature(armor.getBytes(US_ASCII));
    }

    private static Buffer magic() {
        Buffer buffer = new ByteArrayBuffer();
        buffer.putRawBytes("SSHSIG".getBytes(US_ASCII));
        return buffer;
    }

    /** Writes the namespace, a reserved field and the hash algorithm. */
    private static void putParameters(Buffer buffer) {
        buffer.putString("git");
        buffer.putString("");
        buffer.putString(HASH);
    }
}
