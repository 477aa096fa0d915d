package dev.roundtrip.controller.concurrent;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One GitSync's serial thread, its timers, and the workers that do its blocking work. A fault that escapes from any of
 * them may have left a step half done, so it closes the mailbox, and nothing more is done or saved.
 */
public final class Mailbox {
    private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);

    private record Waiter(BooleanSupplier condition, CompletableFuture<Boolean> answer) {}

    private final String name;
    private final BlockingQueue<Runnable> messages = new LinkedBlockingQueue<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private final Set<Thread> workers = ConcurrentHashMap.newKeySet();
    private final Set<Runnable> cancellations = ConcurrentHashMap.newKeySet();
    private final StallDetector standstill = new StallDetector();
    private final AtomicLong handled = new AtomicLong();
    private final Thread thread;
    private final Consumer<Throwable> onFault;
    private final Runnable onEnd;
    private volatile boolean busy;
    private volatile boolean closed;

    /**
     * @param onFault told of the fault that has just closed the mailbox, on the thread that had it
     * @param onEnd runs on the loop's thread once the mailbox is closed and every worker has ended
     */
    public Mailbox(String name, Consumer<Throwable> onFault, Runnable onEnd) {
        this.name = name;
        this.onFault = onFault;
        this.onEnd = onEnd;
        this.thread = Thread.ofVirtual().name(name).unstarted(this::run);
    }

    public void start() {
        thread.start();
    }

    public boolean isClosed() {
        return closed;
    }

    /** For one thread, to be asked at the pace of {@link StallDetector}: where the loop or a worker is stuck, if one is. */
    public Optional<String> stuckAt() {
        List<Thread> computing = workers.stream()
                .filter(worker -> worker.getState() == Thread.State.RUNNABLE)
                .toList();
        boolean hasWork = thread.isAlive() && (busy || !messages.isEmpty());
        if (!standstill.isStuck(
                handled.get(), hasWork, computing.stream().map(Thread::threadId).toList())) {
            return Optional.empty();
        }
        Thread culprit = computing.isEmpty() || (busy && !closed) ? thread : computing.getFirst();
        return Optional.of(InternalErrors.location(culprit.getStackTrace()));
    }

    public void post(Runnable message) {
        if (!closed) {
            messages.add(message);
        }
    }

    /** From any thread: how many messages wait. */
    public int depth() {
        return messages.size();
    }

    /** From a worker: runs {@code question} on the loop, after all that was posted before. */
    public <T> T ask(Supplier<T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        post(() -> {
            try {
                answer.complete(question.get());
            } catch (RuntimeException e) {
                answer.completeExceptionally(e);
            }
        });
        return join(answer);
    }

    public void call(Runnable action) {
        ask(() -> {
            action.run();
            return true;
        });
    }

    /** From a worker: returns true once {@code condition} holds on the loop, or false when the time is up. */
    public boolean await(BooleanSupplier condition, Duration limit) {
        Waiter waiter = new Waiter(condition, new CompletableFuture<>());
        Timer timer = timer(() -> waiter.answer().complete(false));
        post(() -> {
            if (condition.getAsBoolean()) {
                waiter.answer().complete(true);
            } else {
                waiters.add(waiter);
                timer.set(limit);
            }
        });
        try {
            return join(waiter.answer());
        } finally {
            post(timer::cancel);
        }
    }

    /** From a worker. */
    public void pause(Duration time) {
        await(() -> false, time);
    }

    /** Runs blocking work off the loop. It is interrupted when the mailbox closes. */
    public void spawn(Runnable work) {
        Thread worker = Thread.ofVirtual().name(name).unstarted(() -> {
            try {
                guarded(work);
            } finally {
                workers.remove(Thread.currentThread());
            }
        });
        workers.add(worker);
        if (!closed) {
            worker.start();
        }
    }

    public Timer timer(Runnable action) {
        return new Timer(action);
    }

    /** Returns whether it was still open. */
    public synchronized boolean close() {
        boolean open = !closed;
        closed = true;
        messages.add(() -> {});
        workers.forEach(Thread::interrupt);
        cancellations.forEach(Runnable::run);
        return open;
    }

    private void run() {
        try {
            while (!closed) {
                Runnable message = messages.take();
                busy = true;
                if (!closed) {
                    guarded(message);
                }
                if (!closed) {
                    guarded(this::wake);
                }
                busy = false;
                handled.incrementAndGet();
            }
            busy = true;
            messages.clear();
            for (Thread worker : workers) {
                worker.join();
            }
            onEnd.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void wake() {
        waiters.removeIf(waiter -> waiter.answer().isDone()
                || (waiter.condition().getAsBoolean() && waiter.answer().complete(true)));
    }

    private void guarded(Runnable work) {
        try {
            work.run();
        } catch (CancellationException _) {
            // The loop is stopping.
        } catch (RuntimeException | Error fault) {
            if (close()) {
                onFault.accept(fault);
            } else {
                LOG.atError().addKeyValue("sync", name).log("{}", InternalErrors.describe(fault));
            }
        }
    }

    private <T> T join(CompletableFuture<T> answer) {
        Runnable cancellation = () -> answer.cancel(false);
        cancellations.add(cancellation);
        try {
            if (closed) {
                throw new CancellationException();
            }
            return answer.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } finally {
            cancellations.remove(cancellation);
        }
    }

    /** An action that runs on the loop, at most once for each time that it is set there. */
    public final class Timer {
        private final Runnable action;
        private Scheduler.@Nullable Task due;
        private long round;

        private Timer(Runnable action) {
            this.action = action;
        }

        public void set(Duration delay) {
            cancel();
            long mine = round;
            due = Scheduler.system().schedule(delay, () -> post(() -> fire(mine)));
        }

        public void setIfIdle(Duration delay) {
            if (due == null) {
                set(delay);
            }
        }

        public void cancel() {
            round++;
            if (due != null) {
                due.cancel();
                due = null;
            }
        }

        private void fire(long setIn) {
            if (setIn == round) {
                due = null;
                action.run();
            }
        }
    }
}
