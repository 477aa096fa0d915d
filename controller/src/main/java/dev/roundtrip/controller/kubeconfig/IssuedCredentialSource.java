package dev.roundtrip.controller.kubeconfig;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a credential plugin or an OIDC issuer gave until it expires or is refused. Requests that need a credential
 * at the same time share one attempt, and its failure too, so that a person is asked only once.
 */
final class IssuedCredentialSource implements CredentialSource {
    private final Function<Duration, IssuedCredential> issuer;
    private @Nullable CompletableFuture<IssuedCredential> latest;

    /** @param issuer is told for how long the credential should last */
    IssuedCredentialSource(Function<Duration, IssuedCredential> issuer) {
        this.issuer = issuer;
    }

    @Override
    public Credential validFor(Duration time) {
        return await(runIf(time, last -> Instant.now().plus(time).isAfter(last.expiry())));
    }

    @Override
    public boolean renew(Credential refused) {
        return !await(runIf(Duration.ZERO, last -> last.credential().equals(refused)))
                .equals(refused);
    }

    /** The attempt has a thread of its own, since the request that started it may be cancelled while others wait. */
    private synchronized CompletableFuture<IssuedCredential> runIf(
            Duration time, Predicate<IssuedCredential> outdated) {
        if (latest == null
                || (latest.isDone() && (latest.isCompletedExceptionally() || outdated.test(latest.resultNow())))) {
            latest = CompletableFuture.supplyAsync(
                    () -> issuer.apply(time),
                    work -> Thread.ofPlatform().daemon().name("login").start(work));
        }
        return latest;
    }

    private static Credential await(CompletableFuture<IssuedCredential> run) {
        try {
            return run.get().credential();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KubeconfigException known ? known : new IllegalStateException(e.getCause());
        }
    }
}
