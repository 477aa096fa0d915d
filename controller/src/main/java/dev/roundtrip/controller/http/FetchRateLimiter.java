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
 * Paces the fetches that deliveries ask for, for each token and repository by itself. GitHub never sends a delivery
 * again, so those past the rate are not dropped: they share one fetch a moment later.
 */
final class FetchRateLimiter {
    static final int BURST = 60;

    private static final int PER_SECOND = 1;

    private final class Lane {
        final TokenBucket allowance = new TokenBucket(BURST, PER_SECOND, nanos);
        final Set<Runnable> owed = new HashSet<>();
    }

    private final Executor now;
    private final Executor later;
    private final LongSupplier nanos;
    private final Map<List<String>, Lane> lanes = new HashMap<>();

    FetchRateLimiter(Executor fetches) {
        this(fetches, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, fetches), System::nanoTime);
    }

    FetchRateLimiter(Executor now, Executor later, LongSupplier nanos) {
        this.now = now;
        this.later = later;
        this.nanos = nanos;
    }

    /** Says whether the fetches began at once. The {@code followers} are those of one delivery. */
    synchronized boolean fetch(List<WebhookTarget> followers) {
        lanes.values().removeIf(lane -> lane.owed.isEmpty() && lane.allowance.isFull());
        WebhookTarget first = followers.getFirst();
        Lane lane = lanes.computeIfAbsent(
                List.of(
                        new String(first.token(), ISO_8859_1),
                        RepositoryUrl.identity(first.url()).toLowerCase(Locale.ROOT)),
                _ -> new Lane());
        if (lane.owed.isEmpty() && lane.allowance.take(1)) {
            followers.forEach(target -> now.execute(target.fetch()));
            return true;
        }
        if (lane.owed.isEmpty()) {
            later.execute(() -> settle(lane));
        }
        followers.forEach(target -> lane.owed.add(target.fetch()));
        return false;
    }

    private synchronized void settle(Lane lane) {
        lane.allowance.take(1);
        lane.owed.forEach(now::execute);
        lane.owed.clear();
    }
}
