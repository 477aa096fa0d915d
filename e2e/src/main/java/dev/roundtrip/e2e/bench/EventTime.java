package dev.roundtrip.e2e.bench;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The time at which something happens, measured on the thread that observes it. */
final class EventTime {
    private final CompletableFuture<Long> moment = new CompletableFuture<Long>().orTimeout(15, TimeUnit.MINUTES);

    /** The time of the first watch event whose object passes the test. Closes the watch. */
    static EventTime in(Stream<JsonNode> watch, Predicate<JsonNode> test) {
        var event = new EventTime();
        Thread.ofPlatform().daemon().start(() -> {
            try (watch) {
                if (watch.anyMatch(each -> test.test(each.path("object")))) {
                    event.now();
                }
            } finally {
                event.moment.completeExceptionally(new IllegalStateException("The watch ended"));
            }
        });
        return event;
    }

    void now() {
        moment.complete(System.nanoTime());
    }

    /** Runs {@code cause}, and returns the time from its start until the event. */
    Duration after(Runnable cause) {
        long start = System.nanoTime();
        cause.run();
        return Duration.ofNanos(moment.join() - start);
    }
}
