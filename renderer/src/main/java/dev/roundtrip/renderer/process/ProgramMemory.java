package dev.roundtrip.renderer.process;

import dev.roundtrip.renderer.limits.RenderLimits;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Shares what the JVM leaves of the container's memory among the programs that run. Past that limit the kernel would
 * end the controller too. A program waits until there is room for it, and when room runs out the largest is stopped.
 */
public final class ProgramMemory {
    static final Duration LOOK_EVERY = Duration.ofMillis(10);
    public static final ProgramMemory SHARED = new ProgramMemory(ProcessMemory.available(), 1L << 30);

    /** For the programs' code, the kernel's own use, and what is taken between two looks. */
    private static final long MARGIN = 48 << 20;

    /** What helm takes for a small chart. A program counts as this much from its start. */
    private static final long USUAL = 40 << 20;

    /** Go maps more than it uses: the stacks of its threads, and its runtime's tables. */
    private static final long MAPPED_AT_START = 192 << 20;

    private static final long MAPPED_AHEAD = 32 << 20;

    /** Of files. So much is never refused, lest a large render beside it starve a small one. */
    private static final long LITTLE = 2 << 20;

    private static final long PAGE = 4096;

    /** What the kernel keeps for a file and its folder. */
    private static final long INODES = 2048;

    private final long container;
    private final long most;
    private final List<Run> runs = new ArrayList<>();
    private final ReentrantLock queue = new ReentrantLock(true);
    private long staged;

    /** @param most for any one program */
    ProgramMemory(long container, long most) {
        this.container = container;
        this.most = most;
    }

    /** Waits for room, in order of arrival. A program that would run alone is always tried. */
    Run start(ProcessBuilder builder) throws IOException, InterruptedException {
        queue.lockInterruptibly();
        try {
            if (spare() < 3 * USUAL) {
                // This gives the unused part of the heap back to the system.
                System.gc();
            }
            while (!hasRoom()) {
                Thread.sleep(LOOK_EVERY);
            }
            // Go then collects its garbage before it grows that far.
            long advised = Math.clamp(spare() * 3 / 4, USUAL, Math.max(USUAL, most * 3 / 4));
            builder.environment().put("GOMEMLIMIT", String.valueOf(advised));
            builder.environment().put("GOMAXPROCS", "2");
            return add(builder.start());
        } finally {
            queue.unlock();
        }
    }

    private synchronized Run add(Process process) {
        Run run = new Run(process);
        runs.add(run);
        return run;
    }

    private synchronized boolean hasRoom() {
        return runs.isEmpty() || spare() >= USUAL;
    }

    private synchronized long spare() {
        return left()
                - runs.stream().mapToLong(run -> Math.max(0, USUAL - run.used)).sum();
    }

    private synchronized long left() {
        return forPrograms() - runs.stream().mapToLong(run -> run.used).sum();
    }

    private synchronized long forPrograms() {
        return container
                - MARGIN
                - ProcessMemory.of(ProcessHandle.current().pid()).resident()
                - staged;
    }

    /** A program's input in a file system that is held in memory, for which the container is charged too. */
    final class Input implements AutoCloseable {
        private long size;

        /** To be called before a file is written. Throws if that would leave no room to run the program. */
        void add(String label, long bytes) throws RenderException {
            long cost = Math.ceilDiv(bytes, PAGE) * PAGE + INODES;
            synchronized (ProgramMemory.this) {
                size += cost;
                staged += cost;
            }
            if (size > LITTLE && forPrograms() < 2 * USUAL) {
                System.gc();
                if (forPrograms() < 2 * USUAL) {
                    throw RenderException.retryable(
                            "%s: the files up to here need %s of memory, since a render that handles secrets keeps them off the disk, and the controller can spare no more. Raise its memory limit, or split the app over several GitSyncs"
                                    .formatted(label, RenderLimits.size(size)));
                }
            }
        }

        @Override
        public void close() {
            synchronized (ProgramMemory.this) {
                staged -= size;
                size = 0;
            }
        }
    }

    final class Run implements AutoCloseable {
        final Process process;
        private long used;
        private long allowed;

        private Run(Process process) {
            this.process = process;
        }

        /** Whether the program may go on. To be asked every {@link #LOOK_EVERY}. */
        boolean fits() {
            synchronized (ProgramMemory.this) {
                ProcessMemory now = ProcessMemory.of(process.pid());
                used = now.own();
                long left = Math.min(left(), most - used);
                if (used == 0 || !process.isAlive()) {
                    return true;
                }
                allowed = Math.max(0, used + left);
                // Nobody looks while the JVM collects garbage, so the kernel holds the line until the next look.
                long share = Math.max(0, left) / runs.size();
                ProcessMemory.confine(process.pid(), Math.max(MAPPED_AT_START, now.mapped() + share + MAPPED_AHEAD));
                return left >= 0 || (used <= most && runs.stream().anyMatch(other -> other.used > used));
            }
        }

        /** What it could have had at the last look. */
        long allowed() {
            synchronized (ProgramMemory.this) {
                return allowed;
            }
        }

        @Override
        public void close() {
            List<ProcessHandle> children =
                    process.isAlive() ? process.descendants().toList() : List.of();
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
            synchronized (ProgramMemory.this) {
                runs.remove(this);
            }
        }
    }
}
