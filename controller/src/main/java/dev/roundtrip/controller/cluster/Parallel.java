package dev.roundtrip.controller.cluster;

import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Runs blocking work, such as requests, several at a time. */
public final class Parallel {
    private Parallel() {}

    /** Returns when all is done. After a failure no further item is begun, and the first failure is thrown. */
    public static <T> void forEach(Collection<T> items, int atOnce, Consumer<T> work) {
        if (items.size() <= 1) {
            items.forEach(work);
            return;
        }
        Queue<T> queue = new ConcurrentLinkedQueue<>(items);
        Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
        // Closing waits for the threads, and passes an interrupt on to them.
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < Math.min(atOnce, items.size()); i++) {
                threads.execute(() -> {
                    try {
                        for (T item = queue.poll(); item != null && failures.isEmpty(); item = queue.poll()) {
                            work.accept(item);
                        }
                    } catch (RuntimeException e) {
                        failures.add(e);
                    }
                });
            }
        }
        if (!failures.isEmpty()) {
            throw failures.element();
        }
    }
}
