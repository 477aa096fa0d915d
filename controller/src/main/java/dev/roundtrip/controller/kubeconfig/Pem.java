package dev.roundtrip.controller.kubeconfig;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads PEM as Go does: text and blocks of other types are passed over. Bouncy Castle could do it, but its signed jar
 * would have to be verified at the start of every command.
 */
public final class Pem {
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----([^-]*+)-----END ");

    private Pem() {}

    public static List<X509Certificate> certificates(String pem) {
        List<X509Certificate> certificates = new ArrayList<>();
        for (byte[] block : blocks(pem, "CERTIFICATE")) {
            try {
                certificates.add((X509Certificate)
                        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(block)));
            } catch (CertificateException _) {
                // One certificate of a bundle must not cost the others.
            }
        }
        return List.copyOf(certificates);
    }

    /** Takes PKCS #8, PKCS #1 and SEC 1, whatever the block's label says. */
    static Optional<PrivateKey> privateKey(String pem, PublicKey certified) {
        return blocks(pem, "PRIVATE KEY").stream()
                .findFirst()
                .flatMap(der -> pkcs8(der, certified).or(() -> pkcs8(wrapped(der, certified), certified)));
    }

    static void put(ObjectNode into, String field, String pem) {
        if (!pem.isEmpty()) {
            into.put(field, Base64.getEncoder().encodeToString(pem.getBytes(StandardCharsets.UTF_8)));
        }
    }

    private static List<byte[]> blocks(String pem, String type) {
        List<byte[]> blocks = new ArrayList<>();
        for (Matcher block = BLOCK.matcher(pem); block.find(); ) {
            try {
                if (block.group(1).endsWith(type)) {
                    blocks.add(Base64.getMimeDecoder().decode(block.group(2)));
                }
            } catch (IllegalArgumentException _) {
                // The caller says so if no block is left.
            }
        }
        return blocks;
    }

    private static Optional<PrivateKey> pkcs8(byte[] der, PublicKey certified) {
        try {
            return Optional.of(
                    KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(der)));
        } catch (GeneralSecurityException _) {
            return Optional.empty();
        }
    }

    /** PKCS #8 is the older forms behind a version and an algorithm, and a public key starts with that algorithm. */
    private static byte[] wrapped(byte[] key, PublicKey certified) {
        byte[] info = certified.getEncoded();
        int start = info[1] < 0 ? 2 + (info[1] & 0x7f) : 2;
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + (info[start + 1] & 0x7f));
        return element(0x30, element(0x02, new byte[1]), algorithm, element(0x04, key));
    }

    private static byte[] element(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream der = new ByteArrayOutputStream();
        der.write(tag);
        if (length > 0xff) {
            der.write(0x82);
            der.write(length >> 8);
        } else if (length > 0x7f) {
            der.write(0x81);
        }
        der.write(length);
        Arrays.stream(parts).forEach(der::writeBytes);
        return der.toByteArray();
    }
}
