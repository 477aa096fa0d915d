package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Credentials that the kubeconfig holds, or the files that it names. Both can be rotated while we run. */
final class StoredLogin implements Login {
    private static final long REREAD_NANOS = Duration.ofSeconds(1).toNanos();

    private final Supplier<Optional<Entry>> userNow;
    private Entry user;
    private Credential credential = Credential.NONE;
    private long readAt = System.nanoTime();

    /** @param userNow reads the kubeconfig again */
    StoredLogin(Entry user, Supplier<Optional<Entry>> userNow) {
        this.user = user;
        this.userNow = userNow;
        this.credential = read(user);
    }

    /** If so, kubectl leaves the user's credential plugin unused. */
    static boolean isIn(Entry user) {
        return user.has("auth-provider")
                || Stream.of("token", "tokenFile", "username", "client-certificate", "client-certificate-data")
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
            reread(userNow);
        }
        if (credential.equals(refused) && user.has("auth-provider")) {
            throw user.problem("the cluster refused its id-token. Run any kubectl command to renew that, or change"
                    + " from auth-provider to a credential plugin");
        }
        return !credential.equals(refused);
    }

    private void reread(Supplier<Optional<Entry>> newer) {
        readAt = System.nanoTime();
        try {
            Entry next = newer.get().orElse(user);
            credential = read(next);
            user = next;
        } catch (KubeconfigException _) {
            // The last credential serves while a file is being replaced.
        }
    }

    private Credential read(Entry from) {
        String token = token(from).strip();
        if (!Credential.fitsInHeader(token)) {
            throw from.problem("its token holds a line break or a character that is not ASCII. Copy it again");
        }
        if (!token.isEmpty() && !from.text("username").isEmpty()) {
            throw from.problem("it has both a token and a username. Keep one");
        }
        return new Credential(token, from.text("username"), from.text("password"), certificate(from));
    }

    private static String token(Entry from) {
        if (from.has("auth-provider")) {
            return providedToken(from);
        }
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

    /** Renewing the token is left to kubectl, since that can use up the refresh token and so must rewrite the file. */
    private static String providedToken(Entry from) {
        Entry provider = from.part("auth-provider");
        if (!provider.text("name").equals("oidc")) {
            throw from.problem("kubectl no longer has the auth-provider " + provider.text("name")
                    + ". Have your cloud's command write the kubeconfig again, with a credential plugin");
        }
        String token = Json.text(provider.fields(), "config", "id-token");
        if (token.isEmpty()) {
            throw from.problem("its auth-provider has no id-token. Run any kubectl command to get one");
        }
        return token;
    }

    private Optional<ClientCertificate> certificate(Entry from) {
        String chain = from.pem("client-certificate");
        if (from.text("client-certificate").isEmpty() && chain.isEmpty()) {
            return Optional.empty();
        }
        String key = from.pem("client-key");
        return credential
                .certificate()
                .filter(known -> known.isFrom(chain, key))
                .or(() -> Optional.of(new ClientCertificate(chain, key, cause -> from.problem("it has " + cause))));
    }
}
