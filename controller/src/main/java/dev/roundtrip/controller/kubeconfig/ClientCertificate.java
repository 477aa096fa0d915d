package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.git.net.Pem;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** A certificate, the intermediate ones after it, and its key. Two are equal if their certificates are. */
public final class ClientCertificate {
    private final String chainPem;
    private final String keyPem;
    private final List<X509Certificate> chain;
    private final PrivateKey key;

    /** @param problem makes the exception. Its argument completes the sentence "it has ..." */
    ClientCertificate(String chainPem, String keyPem, Function<String, KubeconfigException> problem) {
        this.chainPem = chainPem;
        this.keyPem = keyPem;
        this.chain = Pem.certificates(chainPem);
        if (chain.isEmpty()) {
            throw problem.apply("no readable client certificate. Give it in PEM form");
        }
        if (keyPem.contains("ENCRYPTED PRIVATE KEY") || keyPem.contains("4,ENCRYPTED")) {
            throw problem.apply("a client key with a passphrase. Remove that with openssl pkey");
        }
        PublicKey publicKey = chain.getFirst().getPublicKey();
        this.key = Pem.privateKey(keyPem, publicKey)
                .filter(each -> isPair(each, publicKey))
                .orElseThrow(() -> problem.apply("no client key that fits the client certificate. Give its RSA, EC or"
                        + " ed25519 key in PEM form"));
    }

    /** @param known is reused if it is unchanged, because checking a key takes a signature */
    static Optional<ClientCertificate> of(KubeconfigEntry user, Optional<ClientCertificate> known) {
        String chain = user.pem("client-certificate");
        if (user.text("client-certificate").isEmpty() && chain.isEmpty()) {
            return Optional.empty();
        }
        String key = user.pem("client-key");
        return known.filter(each -> each.chainPem.equals(chain) && each.keyPem.equals(key))
                .or(() -> Optional.of(new ClientCertificate(chain, key, cause -> user.problem("it has " + cause))));
    }

    private static boolean isPair(PrivateKey key, PublicKey publicKey) {
        try {
            Signature signature = Signature.getInstance(
                    switch (publicKey.getAlgorithm()) {
                        case "RSA" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> "EdDSA";
                    });
            signature.initSign(key);
            signature.update((byte) 0);
            byte[] signed = signature.sign();
            signature.initVerify(publicKey);
            signature.update((byte) 0);
            return signature.verify(signed);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }

    public List<X509Certificate> chain() {
        return chain;
    }

    public PrivateKey key() {
        return key;
    }

    void writeTo(ObjectNode user) {
        KubeconfigEntry.putPem(user, "client-certificate-data", chainPem);
        KubeconfigEntry.putPem(user, "client-key-data", keyPem);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ClientCertificate that && chainPem.equals(that.chainPem);
    }

    @Override
    public int hashCode() {
        return chainPem.hashCode();
    }
}
