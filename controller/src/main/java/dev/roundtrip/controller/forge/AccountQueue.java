package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.concurrent.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One account's statuses, sent one at a time. Final results go first, as they may make a pending one needless. */
final class AccountQueue {
    /** How many commits of one GitSync can be queued during an outage. */
    static final int MAX_COMMITS = 20;

    record Entry(StatusPost post, Supplier<PostResult> send, Consumer<PostResult> listener) {}

    private final AccountRateLimiter limiter;

    /** An entry stays here while it is being sent. If it is replaced or cancelled meanwhile, it is not retried. */
    private final List<Entry> queue = new ArrayList<>();

    private boolean busy;

    AccountQueue(AccountRateLimiter limiter) {
        this.limiter = limiter;
    }

    synchronized void add(Entry entry) {
        List<Entry> same = queue.stream()
                .filter(other -> other.post().context().equals(entry.post().context()))
                .toList();
        same.stream()
                .filter(other -> other.post().commit().equals(entry.post().commit()))
                .findFirst()
                .or(() -> same.stream().findFirst().filter(_ -> same.size() >= MAX_COMMITS))
                .ifPresent(queue::remove);
        queue.add(entry);
        if (!busy) {
            sendNext();
        }
    }

    synchronized void cancel(String context) {
        queue.removeIf(entry -> entry.post().context().equals(context));
    }

    synchronized boolean isIdle(Instant now) {
        return !busy && limiter.isIdle(now);
    }

    private synchronized void sendNext() {
        Instant now = Instant.now();
        if (limiter.isBudgetLow(now)) {
            queue.removeIf(entry -> entry.post().outcome().isPending());
        }
        busy = !queue.isEmpty();
        Duration delay = limiter.delay(now);
        if (busy && delay.isPositive()) {
            Scheduler.system().schedule(delay, this::sendNext);
        } else if (busy) {
            Entry next = queue.stream()
                    .filter(entry -> !entry.post().outcome().isPending())
                    .findFirst()
                    .orElseGet(queue::getFirst);
            // A socket's timeout is a timed wait, which a virtual thread must not make: see Scheduler.
            Thread.ofPlatform()
                    .daemon()
                    .name("commit-status")
                    .start(() -> onResult(next, next.send().get()));
        }
    }

    private synchronized void onResult(Entry entry, PostResult result) {
        limiter.onResult(result, Instant.now());
        boolean retry = result.kind() == PostResult.Kind.FAILED || result.kind() == PostResult.Kind.LIMITED;
        if (queue.remove(entry) && retry) {
            queue.add(entry);
        }
        entry.listener().accept(result);
        sendNext();
    }
}
