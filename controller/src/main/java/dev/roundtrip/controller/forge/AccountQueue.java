package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.concurrent.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One account's statuses, sent one at a time. Results go first, so that a pending status may never be needed. */
final class AccountQueue {
    /** Of one GitSync, during an outage. */
    static final int MOST_COMMITS = 20;

    record Entry(StatusPost post, Supplier<PostResult> send, Consumer<PostResult> listener) {}

    private final AccountRateLimiter pace;

    /** An entry stays here while it is sent, so that it is not tried again once it is replaced or withdrawn. */
    private final List<Entry> queue = new ArrayList<>();

    private boolean busy;

    AccountQueue(AccountRateLimiter pace) {
        this.pace = pace;
    }

    synchronized void add(Entry entry) {
        List<Entry> same = queue.stream()
                .filter(other -> other.post().context().equals(entry.post().context()))
                .toList();
        same.stream()
                .filter(other -> other.post().commit().equals(entry.post().commit()))
                .findFirst()
                .or(() -> same.stream().findFirst().filter(_ -> same.size() >= MOST_COMMITS))
                .ifPresent(queue::remove);
        queue.add(entry);
        if (!busy) {
            proceed();
        }
    }

    synchronized void cancel(String context) {
        queue.removeIf(entry -> entry.post().context().equals(context));
    }

    synchronized boolean isIdle(Instant now) {
        return !busy && pace.isIdle(now);
    }

    private synchronized void proceed() {
        Instant now = Instant.now();
        if (pace.isBudgetLow(now)) {
            queue.removeIf(entry -> entry.post().verdict().isPending());
        }
        busy = !queue.isEmpty();
        Duration delay = pace.delay(now);
        if (busy && delay.isPositive()) {
            Scheduler.system().schedule(delay, this::proceed);
        } else if (busy) {
            Entry next = queue.stream()
                    .filter(entry -> !entry.post().verdict().isPending())
                    .findFirst()
                    .orElseGet(queue::getFirst);
            // A socket's timeout is a timed wait, which a virtual thread must not make: see Scheduler.
            Thread.ofPlatform()
                    .daemon()
                    .name("commit-status")
                    .start(() -> sent(next, next.send().get()));
        }
    }

    private synchronized void sent(Entry entry, PostResult answer) {
        pace.onResult(answer, Instant.now());
        boolean again = answer.kind() == PostResult.Kind.FAILED || answer.kind() == PostResult.Kind.LIMITED;
        if (queue.remove(entry) && again) {
            queue.add(entry);
        }
        entry.listener().accept(answer);
        proceed();
    }
}
