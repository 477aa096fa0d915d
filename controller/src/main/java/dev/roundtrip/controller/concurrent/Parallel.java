package dev.roundtrip.controller.concurrent;

import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Runs blocking work, such as requests, several at a time. */
public final class Parallel {
    private Parallel() {}

    /**
     * Returns when all is done. After a failure no further item is begun, and the first failure is thrown, whatever its
     * type.
     */
    public static <T> void forEach(Collection<T> items, int atOnce, Consumer<T> work) {
        if (items.size() <= 1) {
            items.forEach(work);
            return;
        }
        Queue<T> queue = new ConcurrentLinkedQueue<>(items);
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        // Closing waits for the threads, and passes an interrupt on to them.
        try (ExecutorService threads = Executors.newThreadPerTaskExecutor(
                Thread.ofVirtual().name(Thread.currentThread().getName()).factory())) {
            for (int i = 0; i < Math.min(atOnce, items.size()); i++) {
                threads.execute(() -> {
                    try {
                        for (T item = queue.poll(); item != null && failures.isEmpty(); item = queue.poll()) {
                            work.accept(item);
                        }
                    } catch (RuntimeException | Error e) {
                        failures.add(e);
                    }
                });
            }
        }
        // An Error is thrown first, because a caller may treat an exception as an ordinary refusal and continue.
        for (Throwable failure : failures) {
            if (failure instanceof Error error) {
                throw error;
            }
        }
        if (failures.peek() instanceof RuntimeException failure) {
            throw failure;
        }
    }
}
