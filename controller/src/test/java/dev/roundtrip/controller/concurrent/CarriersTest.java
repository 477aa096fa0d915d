package dev.roundtrip.controller.concurrent;

import static org.awaitility.Awaitility.await;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;

class CarriersTest {
    private static final Semaphore LOCK = new Semaphore(0);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private static final class Slow {
        static {
            LOCK.acquireUninterruptibly();
        }

        static void use() {}
    }

    @Test
    void threadsThatHoldEveryCarrierWhileAClassIsInitialisedDoNotStopTheOneThatTheyWaitFor() {
        var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        int usual = scheduler.getParallelism();
        List<Thread> waiting = Stream.generate(() -> Thread.startVirtualThread(() -> Slow.use()))
                .limit(usual + 5)
                .toList();
        await().atMost(TIMEOUT)
                .until(() -> LOCK.hasQueuedThreads() && scheduler.getMountedVirtualThreadCount() == usual);
        Thread.startVirtualThread(LOCK::release);

        try (Carriers _ = Carriers.watch()) {
            await().atMost(TIMEOUT).until(() -> waiting.stream().noneMatch(Thread::isAlive));
            await().atMost(TIMEOUT).until(() -> scheduler.getParallelism() == usual);
        } finally {
            LOCK.release();
        }
    }
}
