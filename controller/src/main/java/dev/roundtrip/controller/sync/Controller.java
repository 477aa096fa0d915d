package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.cluster.Sighting;
import dev.roundtrip.controller.cluster.Subscription;
import dev.roundtrip.controller.cluster.Watches;
import dev.roundtrip.controller.http.WebhookTarget;
import dev.roundtrip.controller.plan.Managers;
import dev.roundtrip.git.Repositories;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.StateBranches;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches GitSyncs in every namespace, and keeps one loop running for each. */
public final class Controller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Services services;
    private final Repositories repositories;
    private final Map<String, SyncLoop> loops = new ConcurrentHashMap<>();
    private final Map<String, String> versions = new HashMap<>();
    private final Subscription subscription;
    private volatile boolean started;
    private volatile boolean watching = true;
    private boolean closed;

    /** @throws ApiException if the cluster cannot be reached or read */
    public Controller(ApiServer api, Settings settings, MeterRegistry metrics) {
        ClusterIdentity cluster = ClusterIdentity.establish(api, settings.namespace());
        empty(settings.scratch());
        this.repositories = new Repositories(settings.dataDir(), settings.allowFileUrls());
        this.services = new Services(
                settings,
                api,
                cluster,
                new Managers(settings.manualManagers()),
                new Discovery(api),
                new Watches(),
                new Sources(repositories),
                new StateBranches(repositories, settings.dataDir(), settings.pushInterval(), Clock.systemUTC()),
                new Board(),
                new Dependencies(),
                new Events(api),
                metrics,
                new Semaphore(Math.max(8, 2 * Runtime.getRuntime().availableProcessors()), true));
        this.subscription = services.watches().subscribe(api, Resource.GIT_SYNCS, "", new Listener());
    }

    /** Returns once every GitSync's loop has started, or a few seconds have passed. */
    public void start() {
        // Holds back all claims until the last GitSync of the first list is on the board.
        services.board().expect("");
        subscription.loadAll();
        services.board().leave("");
        forAllLoops(SyncLoop::awaitStart);
        started = true;
    }

    public boolean isReady() {
        return started && watching;
    }

    public List<WebhookTarget> webhookTargets() {
        return loops.values().stream()
                .map(SyncLoop::webhook)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Saves the records and pushes what is queued, each within a bounded time. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        started = false;
        subscription.close();
        loops.values().forEach(loop -> loop.stop(false));
        forAllLoops(SyncLoop::awaitStop);
        services.stateBranches().close();
        repositories.close();
    }

    private void forAllLoops(Consumer<SyncLoop> wait) {
        try {
            Thread.ofVirtual().start(() -> loops.values().forEach(wait)).join(PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A process that was killed leaves its builds behind. */
    private static void empty(Path scratch) {
        try (Stream<Path> files = Files.exists(scratch) ? Files.walk(scratch) : Stream.empty()) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("{} could not be emptied: {}", scratch, e.getMessage());
        }
    }

    private synchronized void sighted(Sighting sighting) {
        String id = sighting.key().namespace() + "/" + sighting.key().name();
        if (closed || !sighting.isAfter(versions.getOrDefault(id, ""))) {
            return;
        }
        Manifest live = sighting.live();
        GitSync sync = live == null ? null : GitSync.read(live.tree());
        SyncLoop loop = loops.get(id);
        if (loop != null && (sync == null || !sync.uid().equals(loop.uid()))) {
            end(id, sighting.key(), loop);
            loop = null;
        }
        if (sync == null) {
            return;
        }
        versions.put(id, sighting.version());
        if (loop != null && loop.serves(sync)) {
            loop.update(sync);
            return;
        }
        if (loop != null) {
            loop.stop(false);
        }
        services.board().expect(id);
        loops.put(id, new SyncLoop(services, sync, loop));
    }

    private void end(String id, ObjectKey key, SyncLoop loop) {
        loops.remove(id);
        versions.remove(id);
        loop.stop(true);
        services.board().leave(id);
        services.dependencies().remove(id);
        MeterRegistry metrics = services.metrics();
        Search.in(metrics)
                .tags("namespace", key.namespace(), "name", key.name())
                .meters()
                .forEach(metrics::remove);
    }

    private final class Listener implements Watches.Listener {
        @Override
        public void sighted(Sighting sighting) {
            try {
                Controller.this.sighted(sighting);
            } catch (RuntimeException e) {
                LOG.error("{} cannot be read. {}", sighting.key(), Faults.describe(e));
            }
        }

        @Override
        public void failed(ApiException cause) {
            watching = false;
            LOG.warn("GitSyncs cannot be watched: {}", cause.text());
        }

        @Override
        public void recovered() {
            watching = true;
        }
    }
}
