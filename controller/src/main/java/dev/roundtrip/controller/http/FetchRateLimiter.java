package dev.roundtrip.controller.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.git.RepositoryUrl;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Limits the rate of fetches that webhooks trigger, separately for each token and repository. GitHub never repeats a
 * delivery, so those over the limit are not dropped: they share one fetch a second later.
 */
final class FetchRateLimiter {
    static final int BURST = 60;

    private static final int PER_SECOND = 1;

    private final class Limit {
        final TokenBucket bucket = new TokenBucket(BURST, PER_SECOND, nanos);
        final Set<Runnable> delayed = new HashSet<>();
    }

    private final Executor now;
    private final Executor later;
    private final LongSupplier nanos;
    private final Map<List<String>, Limit> limits = new HashMap<>();

    FetchRateLimiter() {
        this(
                Thread::startVirtualThread,
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Thread::startVirtualThread),
                System::nanoTime);
    }

    FetchRateLimiter(Executor now, Executor later, LongSupplier nanos) {
        this.now = now;
        this.later = later;
        this.nanos = nanos;
    }

    /** Starts the fetches for one delivery. Returns false if they were delayed. */
    synchronized boolean fetch(List<WebhookTarget> targets) {
        limits.values().removeIf(limit -> limit.delayed.isEmpty() && limit.bucket.isFull());
        WebhookTarget first = targets.getFirst();
        String repository = RepositoryUrl.identity(first.url()).toLowerCase(Locale.ROOT);
        Limit limit =
                limits.computeIfAbsent(List.of(new String(first.token(), ISO_8859_1), repository), _ -> new Limit());
        if (limit.delayed.isEmpty() && limit.bucket.take(1)) {
            targets.forEach(target -> now.execute(target.fetch()));
            return true;
        }
        if (limit.delayed.isEmpty()) {
            later.execute(() -> runDelayed(limit));
        }
        targets.forEach(target -> limit.delayed.add(target.fetch()));
        return false;
    }

    private synchronized void runDelayed(Limit limit) {
        limit.bucket.take(1);
        limit.delayed.forEach(now::execute);
        limit.delayed.clear();
    }
}
