package dev.roundtrip.controller.server;

import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.target.ClusterIdentity;
import dev.roundtrip.controller.cluster.target.RequestQueues;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.config.Settings;
import dev.roundtrip.controller.fleet.Dependencies;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.fleet.Peers;
import dev.roundtrip.controller.forge.StatusOutbox;
import dev.roundtrip.controller.http.Readiness;
import dev.roundtrip.controller.http.WebhookTarget;
import dev.roundtrip.controller.metrics.Metrics;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.promote.Promotion.Result;
import dev.roundtrip.controller.reconcile.EventRecorder;
import dev.roundtrip.controller.source.GitSourceProvider;
import dev.roundtrip.controller.sync.Services;
import dev.roundtrip.git.cache.Repositories;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.process.TempFolder;
import dev.roundtrip.writeback.StateBranches;
import dev.roundtrip.writeback.push.PushGate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Watches GitSyncs in every namespace, and keeps one loop running for each of its shard. */
public final class Controller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Services services;
    private final Repositories repositories;
    private final LeaderTerm tenure;
    private final Optional<String> restoredWhileDown;
    private final Executor restarts = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("restarts").factory());
    private volatile ControllerEpoch era;
    private boolean closed;
    private volatile Readiness phase = Readiness.not("starting");

    /** @throws ApiException if the cluster cannot be reached or read */
    public Controller(ApiServer unfenced, Settings settings, LeaderTerm tenure, String heartbeat, Metrics metrics) {
        ApiServer api = unfenced.fenced(tenure.fence());
        ClusterIdentity cluster = ClusterIdentity.establish(api, settings.namespace());
        empty(settings.scratch());
        this.repositories = new Repositories(settings.dataDir(), settings.allowFileUrls());
        this.services = new Services(
                settings,
                heartbeat,
                api,
                new RequestQueues(),
                cluster,
                new FieldManagers(settings.manualManagers()),
                new Discovery(api),
                Watches.widening(api),
                new GitSourceProvider(repositories),
                new StateBranches(
                        repositories,
                        settings.dataDir(),
                        settings.pushInterval(),
                        Clock.systemUTC(),
                        new Gate(tenure, metrics)),
                new OwnerRegistry(),
                new Dependencies(),
                new EventRecorder(api),
                new StatusOutbox(repositories, tenure.fence()),
                metrics,
                new Peers(cluster.digestKey()),
                new ConcurrentHashMap<>());
        dropStaleQueues(tenure);
        this.tenure = tenure;
        this.restoredWhileDown = new LastWritesFile(api, settings.dataDir()).takeOver();
        this.era = new ControllerEpoch(services, tenure.fence());
    }

    /** Returns once every GitSync's loop has started, or a few seconds have passed. */
    public void start() {
        ControllerEpoch first = era;
        services.api().restoreDetector().onRestore(this::rewound);
        try {
            first.load();
        } catch (CancellationException _) {
            // The cluster has been restored this very moment, and the next era is on its way.
            return;
        }
        restoredWhileDown.ifPresent(evidence -> {
            logRestore(evidence);
            first.announce(evidence);
        });
        briefly(first.roster::awaitStart);
        phase = Readiness.OK;
    }

    /** A GitSync's own failure does not count: it must not take the webhook from the others. */
    public Readiness readiness() {
        String failure = era.watchFailure();
        return failure.isEmpty() ? phase : Readiness.not(failure);
    }

    /** Why only a restart of the process can help, if that is so. */
    public Optional<String> trouble() {
        return era.roster.trouble();
    }

    /** Whether it would notice a new or changed GitSync. */
    public boolean isWatching() {
        return era.watchFailure().isEmpty();
    }

    public List<WebhookTarget> webhookTargets() {
        return era.roster.webhookTargets();
    }

    /** Saves the records and pushes what is queued, each within ten seconds. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        era.close();
        briefly(era.roster::awaitStop);
        services.stateBranches().close();
        repositories.close();
    }

    private void rewound(String evidence) {
        era.end();
        logRestore(evidence);
        restarts.execute(() -> restart(evidence));
    }

    private void restart(String evidence) {
        ControllerEpoch old = era;
        old.end();
        old.roster.stop();
        briefly(old.roster::awaitStop);
        old.roster.own().forEach(sync -> services.metrics().remove(sync.id()));
        ControllerEpoch next;
        synchronized (this) {
            if (closed) {
                return;
            }
            next = new ControllerEpoch(services, tenure.fence());
            era = next;
        }
        try {
            load(next);
            next.announce(evidence);
            phase = Readiness.OK;
        } catch (InterruptedException | CancellationException _) {
            // Another restore has come, or the process is ending.
        }
    }

    private static void load(ControllerEpoch next) throws InterruptedException {
        for (Backoff backoff = new Backoff(); ; Scheduler.system().sleep(backoff.next())) {
            try {
                next.load();
                return;
            } catch (ApiException _) {
                // The era reports that GitSyncs cannot be watched.
            }
        }
    }

    private static void logRestore(String evidence) {
        LOG.atWarn()
                .addKeyValue("reason", "ClusterRestored")
                .log(
                        "The cluster has gone back to an earlier state: {}. Every GitSync starts from its checkpoint",
                        evidence);
    }

    private void dropStaleQueues(LeaderTerm tenure) {
        Settings settings = services.settings();
        Set<String> moved = new HashSet<>();
        services.api().list(ApiResource.GIT_SYNCS, "", "", object -> {
            JsonNode metadata = object.path("metadata");
            if (!Json.text(metadata, "labels", MetadataKeys.SHARD).equals(settings.shard())
                    || !Json.text(object, "status", "servedBy").equals(settings.lease())) {
                moved.add(StateBranches.folderOf(
                        settings.clusterName(), Json.text(metadata, "namespace"), Json.text(metadata, "name")));
            }
        });
        boolean unbroken = tenure.continues(settings.dataDir());
        services.stateBranches().dropQueued(folder -> !unbroken || moved.contains(folder));
        tenure.noteIn(settings.dataDir());
    }

    private static void briefly(Runnable wait) {
        try {
            Thread.ofVirtual().start(wait).join(PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A process that was killed leaves its builds behind. */
    private static void empty(Path scratch) {
        try {
            TempFolder.delete(scratch);
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("{} could not be emptied: {}", scratch, e.getMessage());
        }
    }

    private record Gate(LeaderTerm tenure, Metrics metrics) implements PushGate {
        @Override
        public void before() {
            tenure.fence().run();
        }

        @Override
        public void after(Result result) {
            metrics.pushed(result);
        }
    }
}
