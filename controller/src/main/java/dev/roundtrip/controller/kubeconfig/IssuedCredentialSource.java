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
 * Caches a credential from a plugin or an OIDC issuer until it expires or is refused. Concurrent requests share one
 * attempt to get it, and also that attempt's failure, so that a person is prompted only once.
 */
final class IssuedCredentialSource implements CredentialSource {
    record Issued(Credential credential, Instant expiry) {}

    private final Function<Duration, Issued> issuer;
    private @Nullable CompletableFuture<Issued> latest;

    /** @param issuer gets a credential. Its argument is how long that should stay valid */
    IssuedCredentialSource(Function<Duration, Issued> issuer) {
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
    private synchronized CompletableFuture<Issued> runIf(Duration time, Predicate<Issued> outdated) {
        if (latest == null
                || (latest.isDone() && (latest.isCompletedExceptionally() || outdated.test(latest.resultNow())))) {
            latest = CompletableFuture.supplyAsync(
                    () -> issuer.apply(time),
                    work -> Thread.ofPlatform().daemon().name("login").start(work));
        }
        return latest;
    }

    private static Credential await(CompletableFuture<Issued> run) {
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
