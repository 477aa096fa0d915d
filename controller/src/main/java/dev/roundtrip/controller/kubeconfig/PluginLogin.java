package dev.roundtrip.controller.kubeconfig;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a credential plugin printed until it expires or is refused. Requests that need a credential at the same
 * time share one run, and its failure too, so that a person is asked only once.
 */
final class PluginLogin implements Login {
    private final ExecPlugin plugin;
    private @Nullable CompletableFuture<ExecCredential> latest;

    PluginLogin(ExecPlugin plugin) {
        this.plugin = plugin;
    }

    @Override
    public Credential validFor(Duration time) {
        return await(runIf(last -> Instant.now().plus(time).isAfter(last.expiry())));
    }

    @Override
    public boolean renew(Credential refused) {
        return !await(runIf(last -> last.credential().equals(refused))).equals(refused);
    }

    /** The plugin has a thread of its own, since the request that started it may be cancelled while others wait. */
    private synchronized CompletableFuture<ExecCredential> runIf(Predicate<ExecCredential> outdated) {
        if (latest == null
                || (latest.isDone() && (latest.isCompletedExceptionally() || outdated.test(latest.resultNow())))) {
            latest = CompletableFuture.supplyAsync(
                    plugin::run,
                    work -> Thread.ofPlatform()
                            .daemon()
                            .name("credential-plugin")
                            .start(work));
        }
        return latest;
    }

    private static Credential await(CompletableFuture<ExecCredential> run) {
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
