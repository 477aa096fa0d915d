package dev.roundtrip.e2e.bench;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The moment at which something comes about, taken on the thread that learns of it. */
final class EventTime {
    private final CompletableFuture<Long> moment = new CompletableFuture<Long>().orTimeout(15, TimeUnit.MINUTES);

    /** Of the first event whose object passes the test. It closes the watch. */
    static EventTime in(Stream<JsonNode> watch, Predicate<JsonNode> test) {
        var arrival = new EventTime();
        Thread.ofPlatform().daemon().start(() -> {
            try (watch) {
                if (watch.anyMatch(event -> test.test(event.path("object")))) {
                    arrival.now();
                }
            } finally {
                arrival.moment.completeExceptionally(new IllegalStateException("The watch ended"));
            }
        });
        return arrival;
    }

    void now() {
        moment.complete(System.nanoTime());
    }

    /** The time from the beginning of {@code cause}. */
    Duration after(Runnable cause) {
        long start = System.nanoTime();
        cause.run();
        return Duration.ofNanos(moment.join() - start);
    }
}
