package dev.roundtrip.e2e.gitserver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A new certificate authority, and TLS for a server at 127.0.0.1 or git.example, with a certificate that it signed. */
public record PrivateAuthority(String pem, SSLContext server) {
    private static final String PASSWORD = "loopback";

    public static PrivateAuthority create(Path folder) throws IOException {
        Path file = folder.resolve("tls.p12");
        Files.deleteIfExists(file);
        generate(folder, "-alias ca -dname CN=roundtrip-test-ca -ext bc:c");
        generate(folder, "-alias server -signer ca -dname CN=git-server -ext san=ip:127.0.0.1,dns:git.example");
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
            String encoded = Base64.getMimeEncoder(64, new byte[] {'\n'})
                    .encodeToString(store.getCertificate("ca").getEncoded());
            store.deleteEntry("ca");
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, PASSWORD.toCharArray());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return new PrivateAuthority(
                    "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n", context);
        } catch (GeneralSecurityException e) {
            throw new IOException("Cannot load the certificates in " + file, e);
        }
    }

    private static void generate(Path folder, String arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        String common = "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -keystore tls.p12 -storepass " + PASSWORD;
        command.addAll(List.of((common + " " + arguments).split(" ", -1)));
        Programs.run(folder, command);
    }
}
