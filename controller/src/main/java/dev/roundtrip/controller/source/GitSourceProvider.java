package dev.roundtrip.controller.source;

import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Ref;
import dev.roundtrip.git.Resolution;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.cache.Repositories;
import dev.roundtrip.git.cache.SourceRepository;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.signing.TrustedKeys;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Polls repositories: one thread and one fetch for all GitSyncs that share a URL and credentials. */
public final class GitSourceProvider {
    /** Requests that come within this time of each other, as from one webhook, share a fetch. */
    private static final Duration GATHER = Duration.ofMillis(3);

    /** How long the cache of a repository outlasts its last use. */
    private static final Duration IDLE = Duration.ofHours(1);

    /**
     * @param objection why the commit that was found must not be deployed
     * @param round counts the poller's fetches; see {@link Lease#request}
     */
    public record Fetched(SourceRepository repository, Resolution resolution, Optional<String> objection, long round) {}

    private final Repositories repositories;
    private final Map<SourceRepository, Poller> pollers = new HashMap<>();

    public GitSourceProvider(Repositories repositories) {
        this.repositories = repositories;
        sweepLater(new WeakReference<>(this));
    }

    /** Holds the sources weakly, so that it ends with them. */
    private static void sweepLater(WeakReference<GitSourceProvider> reference) {
        CompletableFuture.delayedExecutor(IDLE.dividedBy(6).toSeconds(), TimeUnit.SECONDS)
                .execute(() -> {
                    GitSourceProvider sources = reference.get();
                    if (sources != null) {
                        sweepLater(reference);
                        sources.repositories.removeIdle(IDLE, sources.followed());
                    }
                });
    }

    private synchronized Set<SourceRepository> followed() {
        return Set.copyOf(pollers.keySet());
    }

    /** The listener hears of every fetch, on the poller's thread, beginning with one that starts now. */
    public synchronized Lease follow(
            Remote remote, Ref ref, Optional<TrustedKeys> signers, Duration interval, Consumer<Fetched> listener)
            throws GitException {
        Poller poller = pollers.computeIfAbsent(repositories.source(remote), repository -> {
            Poller started = new Poller(repository);
            // Before JDK 25.0.3 a virtual thread may never wake from a short timed wait (JDK-8369227).
            Thread.ofPlatform().daemon().name("fetch").start(started::run);
            return started;
        });
        Lease lease = new Lease(poller, ref, signers, interval, listener);
        poller.leases.add(lease);
        lease.request();
        return lease;
    }

    private synchronized void end(Lease lease) {
        Poller poller = lease.poller;
        if (poller.leases.remove(lease) && poller.leases.isEmpty()) {
            pollers.remove(poller.repository);
            poller.retired = true;
            poller.requests.release();
        }
    }

    public final class Lease implements AutoCloseable {
        private final Poller poller;
        private final Ref ref;
        private final Optional<TrustedKeys> signers;
        private final Duration interval;
        private final Consumer<Fetched> listener;

        private Lease(
                Poller poller, Ref ref, Optional<TrustedKeys> signers, Duration interval, Consumer<Fetched> listener) {
            this.poller = poller;
            this.ref = ref;
            this.signers = signers;
            this.interval = interval;
            this.listener = listener;
        }

        /** Asks for a fetch, and returns the first round that begins after this call. */
        public long request() {
            long next = poller.round.get() + 1;
            poller.requests.release();
            return next;
        }

        @Override
        public void close() {
            end(this);
        }
    }

    private static final class Poller {
        final SourceRepository repository;
        final List<Lease> leases = new CopyOnWriteArrayList<>();
        final Semaphore requests = new Semaphore(0);
        final AtomicLong round = new AtomicLong();
        volatile boolean retired;

        private final Backoff backoff = new Backoff();

        Poller(SourceRepository repository) {
            this.repository = repository;
        }

        void run() {
            try {
                Duration pause = Duration.ofDays(1);
                while (true) {
                    boolean asked = requests.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
                    for (int i = 0; asked && i < 30; i++) {
                        requests.drainPermits();
                        asked = requests.tryAcquire(GATHER.toMillis(), TimeUnit.MILLISECONDS);
                    }
                    if (retired) {
                        return;
                    }
                    pause = fetch();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }

        /** Returns the time until the next. */
        private Duration fetch() {
            long thisRound = round.incrementAndGet();
            List<Lease> served = List.copyOf(leases);
            Function<Ref, Resolution> resolve =
                    resolve(served.stream().map(lease -> lease.ref).collect(Collectors.toSet()));
            Duration pause = Duration.ofDays(1);
            boolean failed = false;
            for (Lease lease : served) {
                Resolution resolution = resolve.apply(lease.ref);
                lease.listener.accept(new Fetched(repository, resolution, objection(lease, resolution), thisRound));
                failed |= resolution instanceof Resolution.Failed;
                pause = Collections.min(List.of(pause, lease.interval));
            }
            if (!failed) {
                backoff.reset();
            }
            return failed ? Collections.min(List.of(pause, backoff.next())) : pause;
        }

        private Optional<String> objection(Lease lease, Resolution resolution) {
            try {
                if (lease.signers.isPresent() && resolution instanceof Resolution.Found(Revision revision)) {
                    repository.verify(lease.ref, revision, lease.signers.get());
                }
                return Optional.empty();
            } catch (GitException e) {
                return Optional.of(e.getMessage());
            } catch (RuntimeException | Error e) {
                return Optional.of(InternalErrors.describe(e));
            }
        }

        private Function<Ref, Resolution> resolve(Set<Ref> refs) {
            try {
                Map<Ref, Resolution> found = repository.fetch(refs);
                return ref -> Objects.requireNonNull(found.get(ref));
            } catch (GitException e) {
                return _ -> new Resolution.Failed(e.getMessage());
            } catch (RuntimeException | Error e) {
                return _ -> new Resolution.Failed(InternalErrors.describe(e));
            }
        }
    }
}
