package dev.roundtrip.renderer.limits;

import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.model.RenderException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The weighted semaphore that keeps all GitSyncs together within the controller's memory. Its permits are estimated
 * bytes of heap.
 *
 * <p>A {@link Reservation} is for data that stays, such as a deployed app. A {@link Loan} is for work that ends by
 * itself, such as parsing a file or running Helm. A request waits until enough loans have ended, and is refused if the
 * reservations alone leave too little. Large requests must leave some of the budget free for small ones.
 */
public final class MemoryBudget {
    /** The rest of the heap is for the controller's own data, and for estimates that were too low. */
    public static final long CAPACITY = Runtime.getRuntime().maxMemory() / 10 * 7;

    /** Work up to this size never waits, or a large request that waits for a hanging program would hold it up too. */
    private static final long SMALL = CAPACITY / 128;

    private static final Object LOCK = new Object();
    private static final ThreadLocal<@Nullable Reservation> SCOPE = new ThreadLocal<>();

    /** A thread that has a loan never waits, or two such threads could wait for each other. */
    private static final Set<Thread> BORROWERS = new HashSet<>();

    private static long reserved;
    private static long borrowed;

    public interface Work<T, E extends Exception> {
        T run() throws E, RenderException;
    }

    /** Starts empty. Any thread may use it, and once it is closed it stays empty. */
    public static final class Reservation implements AutoCloseable {
        private volatile long size;
        private boolean closed;

        public long size() {
            return size;
        }

        /** Sets the size. Only growth can be refused. */
        public void require(String subject, long total) throws RenderException {
            synchronized (LOCK) {
                long growth = total - size;
                if (growth > 0) {
                    requireRoom(subject, growth, reserved);
                }
                resize(total);
                awaitRoom(0, growth);
            }
        }

        /** Adds to the size. Many small additions count as one large request. */
        public void add(String subject, long bytes) throws RenderException {
            synchronized (LOCK) {
                requireRoom(subject, size + bytes, reserved - size);
                resize(size + bytes);
                awaitRoom(0, size);
            }
        }

        /** Sets the size without a check, for data that is already in memory. */
        public void resize(long total) {
            synchronized (LOCK) {
                if (!closed) {
                    reserved += total - size;
                    size = total;
                    LOCK.notifyAll();
                }
            }
        }

        @Override
        public void close() {
            synchronized (LOCK) {
                resize(0);
                closed = true;
            }
        }
    }

    /** Must be closed by the thread that took it. */
    public record Loan(long bytes, boolean outermost) implements AutoCloseable {
        @Override
        public void close() {
            synchronized (LOCK) {
                borrowed -= bytes;
                if (outermost) {
                    BORROWERS.remove(Thread.currentThread());
                }
                LOCK.notifyAll();
            }
        }
    }

    private MemoryBudget() {}

    /** Runs {@code work}, and then releases all that it passed to {@link #hold}. */
    public static <T, E extends Exception> T scoped(Work<T, E> work) throws E, RenderException {
        try (Reservation scope = new Reservation()) {
            return scoped(scope, work);
        }
    }

    /** Runs {@code work}, and adds all that it passes to {@link #hold} to {@code scope}. */
    public static <T, E extends Exception> T scoped(Reservation scope, Work<T, E> work) throws E, RenderException {
        Reservation outer = SCOPE.get();
        SCOPE.set(scope);
        try {
            return work.run();
        } finally {
            SCOPE.set(outer);
        }
    }

    /** Reserves memory until this thread's innermost {@link #scoped} call ends. Outside of one it does nothing. */
    public static void hold(String subject, long bytes) throws RenderException {
        Reservation scope = SCOPE.get();
        if (scope != null) {
            scope.add(subject, bytes);
        }
    }

    /** Runs {@code work}, which parses {@code text} as YAML or JSON, on a loan. */
    public static <T, E extends Exception> T parsing(String file, byte[] text, Work<T, E> work)
            throws E, RenderException {
        return borrow(file, YamlReader.memoryFor(text, false), work);
    }

    /** Runs {@code work} on a loan. Others may be waiting, so it must not wait for a server. */
    public static <T, E extends Exception> T borrow(String subject, long bytes, Work<T, E> work)
            throws E, RenderException {
        try (Loan loan = borrowUpTo(bytes)) {
            if (loan.bytes() < bytes) {
                throw noRoom(subject, bytes, loan.bytes());
            }
            return work.run();
        }
    }

    /** A loan of {@code wanted} bytes or, if the reservations leave less, of what they leave. It is never empty. */
    public static Loan borrowUpTo(long wanted) throws RenderException {
        synchronized (LOCK) {
            Reservation scope = SCOPE.get();
            awaitRoom(wanted, wanted + (scope == null ? 0 : scope.size()));
            long granted = Math.max(1, Math.min(wanted, limitFor(wanted) - reserved));
            borrowed += granted;
            return new Loan(granted, BORROWERS.add(Thread.currentThread()));
        }
    }

    private static long limitFor(long bytes) {
        return CAPACITY - Math.min(CAPACITY / 8, 4 * bytes);
    }

    private static void requireRoom(String subject, long bytes, long taken) throws RenderException {
        if (bytes > limitFor(bytes) - taken) {
            throw noRoom(subject, bytes, limitFor(bytes) - taken);
        }
    }

    /** @param workSize all that the work needs, so that a large render of small files counts as large */
    private static void awaitRoom(long bytes, long workSize) throws RenderException {
        try {
            while (workSize > SMALL
                    && borrowed > 0
                    && reserved + borrowed + bytes > limitFor(bytes)
                    && !BORROWERS.contains(Thread.currentThread())) {
                LOCK.wait();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw RenderException.retryable("the render was interrupted while it waited for memory");
        }
    }

    private static RenderException noRoom(String subject, long bytes, long room) {
        return RenderException.retryable(
                "%s needs about %s of memory, and the controller can spare %s. Raise its memory limit, or move GitSyncs to another shard"
                        .formatted(subject, RenderLimits.size(bytes), RenderLimits.size(Math.max(0, room))));
    }
}
