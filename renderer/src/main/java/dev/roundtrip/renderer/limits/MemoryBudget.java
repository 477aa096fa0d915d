package dev.roundtrip.renderer.limits;

import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.model.RenderException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Turns down work for which the heap has no room. The limits bound one GitSync, but all share the heap, and running out
 * of it would end the process. Large work must leave more free than small work, so it is the first to be refused.
 */
public final class MemoryBudget {
    private static final Runtime RUNTIME = Runtime.getRuntime();
    private static final long LARGE = 8 << 20;

    /** Held while text becomes trees, so that the room found for one file is not taken by another. */
    private static final ReentrantLock TURN = new ReentrantLock(true);

    private static final Set<Claim> CLAIMS = ConcurrentHashMap.newKeySet();

    public interface Work<T, E extends Exception> {
        T run() throws E, RenderException;
    }

    /** Until it is closed, the heap counts as at least as full as the claim will make it. */
    public static final class Claim implements AutoCloseable {
        private final long level;

        private Claim(long level) {
            this.level = level;
        }

        @Override
        public void close() {
            CLAIMS.remove(this);
        }
    }

    private MemoryBudget() {}

    /** Sets room aside for work that fills it slowly, such as a deploy. */
    public static Claim claim(String subject, long bytes) throws RenderException {
        if (bytes >= LARGE) {
            // The level must not include garbage.
            System.gc();
        }
        return spend(subject, bytes, () -> {
            Claim claim = new Claim(taken() + bytes);
            if (bytes >= LARGE) {
                CLAIMS.add(claim);
            }
            return claim;
        });
    }

    /** Runs {@code work}, which parses {@code text} as YAML or JSON. */
    public static <T, E extends Exception> T parsing(String file, byte[] text, Work<T, E> work)
            throws E, RenderException {
        return spend(file, YamlReader.memoryFor(text, false), work);
    }

    /** Runs {@code work}, which needs up to {@code bytes} and waits for no program and no server. */
    public static <T, E extends Exception> T spend(String subject, long bytes, Work<T, E> work)
            throws E, RenderException {
        TURN.lock();
        try {
            require(subject, bytes);
            return work.run();
        } finally {
            TURN.unlock();
        }
    }

    public static void require(String subject, long bytes) throws RenderException {
        if (bytes <= room(bytes)) {
            return;
        }
        System.gc();
        long room = room(bytes);
        if (bytes > room) {
            throw RenderException.outOfMemory(
                    "%s needs about %s of memory, and the controller can spare %s. Raise its memory limit, or move GitSyncs to another shard"
                            .formatted(subject, RenderLimits.size(bytes), RenderLimits.size(Math.max(0, room))));
        }
    }

    private static long room(long bytes) {
        long tenth = RUNTIME.maxMemory() / 10;
        return 9 * tenth - Math.min(tenth, 4 * bytes) - taken();
    }

    private static long taken() {
        long taken = RUNTIME.totalMemory() - RUNTIME.freeMemory();
        for (Claim claim : CLAIMS) {
            taken = Math.max(taken, claim.level);
        }
        return taken;
    }
}
