package dev.roundtrip.e2e.controlplane;

import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.UUID;

/** Where the API server is, and the files that say who may reach it. Its tokens are made afresh for each cluster. */
record ClusterCredentials(Path folder, URI server, String adminToken) {
    static final String ADMIN = "admin";
    static final String CONTROLLER = "roundtrip";
    static final String INSTALLED = "system:serviceaccount:roundtrip-system:roundtrip";

    static ClusterCredentials write(Path folder, int port) {
        var access = new ClusterCredentials(
                folder,
                URI.create("https://127.0.0.1:" + port),
                UUID.randomUUID().toString());
        try {
            Files.setPosixFilePermissions(
                    Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
            var generator = KeyPairGenerator.getInstance("RSA");
            // The default of 3072 bits takes seconds.
            generator.initialize(2048);
            byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
            Folders.write(
                    access.signingKey(),
                    "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                            .formatted(Base64.getMimeEncoder().encodeToString(key)));
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot write the cluster's keys to " + folder, e);
        }
        Folders.write(
                access.tokens(),
                access.admit(ADMIN, access.adminToken())
                        + access.admit(CONTROLLER, UUID.randomUUID().toString()));
        return access;
    }

    Path tokens() {
        return folder.resolve("tokens.csv");
    }

    Path signingKey() {
        return folder.resolve("service-accounts.key");
    }

    /** The API server makes this itself, with its CA in the same file. */
    Path certificate() {
        return folder.resolve("certs/apiserver.crt");
    }

    /** Written after the certificate. */
    Path certificateKey() {
        return folder.resolve("certs/apiserver.key");
    }

    Path kubeconfig(String user) {
        return folder.resolve(user + ".kubeconfig");
    }

    /** Writes the user's kubeconfig and gives their line of the token file. */
    private String admit(String user, String token) {
        writeKubeconfig(user, token);
        return "%s,%s,%s,system:masters\n".formatted(token, user, user);
    }

    Path writeKubeconfig(String user, String token) {
        return Folders.write(kubeconfig(user), """
                apiVersion: v1
                kind: Config
                current-context: local
                clusters:
                  - name: local
                    cluster: {server: "%s", certificate-authority: "%s"}
                users:
                  - name: local
                    user: {token: "%s"}
                contexts:
                  - name: local
                    context: {cluster: local, user: local}
                """.formatted(server, certificate(), token));
    }
}
