package dev.roundtrip.controller.kubeconfig;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Credentials that the kubeconfig holds, or the files that it names. Both can be rotated while we run. */
final class StoredCredentialSource implements CredentialSource {
    private static final long REREAD_NANOS = Duration.ofSeconds(1).toNanos();

    private final Supplier<Optional<KubeconfigEntry>> rereadUser;
    private KubeconfigEntry user;
    private Credential credential = Credential.NONE;
    private long readAt = System.nanoTime();

    /** @param rereadUser reads the kubeconfig again */
    StoredCredentialSource(KubeconfigEntry user, Supplier<Optional<KubeconfigEntry>> rereadUser) {
        this.user = user;
        this.rereadUser = rereadUser;
        this.credential = read(user);
    }

    /** Whether the user has stored credentials. If so, kubectl does not run the user's credential plugin. */
    static boolean isIn(KubeconfigEntry user) {
        return Stream.of("token", "tokenFile", "username", "client-certificate", "client-certificate-data")
                .anyMatch(field -> !user.text(field).isEmpty());
    }

    @Override
    public synchronized Credential validFor(Duration time) {
        if (System.nanoTime() - readAt > REREAD_NANOS && (user.has("tokenFile") || user.has("client-certificate"))) {
            reread(Optional::empty);
        }
        return credential;
    }

    @Override
    public synchronized boolean renew(Credential refused) {
        if (credential.equals(refused)) {
            reread(rereadUser);
        }
        return !credential.equals(refused);
    }

    private void reread(Supplier<Optional<KubeconfigEntry>> newer) {
        readAt = System.nanoTime();
        try {
            KubeconfigEntry next = newer.get().orElse(user);
            credential = read(next);
            user = next;
        } catch (KubeconfigException _) {
            // Keep the last credential, because a file may be in the middle of being replaced.
        }
    }

    private Credential read(KubeconfigEntry from) {
        String token = token(from).strip();
        if (!Credential.fitsInHeader(token)) {
            throw from.problem("its token holds a line break or a character that is not ASCII. Copy it again");
        }
        if (!token.isEmpty() && !from.text("username").isEmpty()) {
            throw from.problem("it has both a token and a username. Keep one");
        }
        return new Credential(
                token,
                from.text("username"),
                from.text("password"),
                ClientCertificate.of(from, credential.certificate()));
    }

    private static String token(KubeconfigEntry from) {
        String inline = from.text("token");
        try {
            if (from.text("tokenFile").isEmpty()) {
                return inline;
            }
            String token = from.file("tokenFile");
            if (token.isBlank()) {
                throw from.problem("its tokenFile " + from.path("tokenFile") + " is empty. Put the token there");
            }
            return token;
        } catch (KubeconfigException e) {
            if (inline.isEmpty()) {
                throw e;
            }
            return inline;
        }
    }
}
