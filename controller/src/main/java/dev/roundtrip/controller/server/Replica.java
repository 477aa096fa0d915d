package dev.roundtrip.controller.server;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.target.ClusterIdentity;
import dev.roundtrip.controller.config.Settings;
import dev.roundtrip.controller.http.Readiness;
import dev.roundtrip.controller.http.WebhookTarget;
import dev.roundtrip.controller.lease.HeartbeatWriter;
import dev.roundtrip.controller.lease.LeaderElection;
import dev.roundtrip.controller.lease.LeaseCandidate;
import dev.roundtrip.controller.lease.ShardLeaders;
import dev.roundtrip.controller.metrics.Metrics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of the process: standing by, leading, and stopping. It leads once at most, so nothing stale can survive. */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final Duration RELEASE_PATIENCE = Duration.ofSeconds(3);

    private static final Duration SUCCESSOR_PATIENCE = Duration.ofMillis(1500);
    private static final Duration HEARTBEAT_PATIENCE = Duration.ofSeconds(2);

    private final ApiServer api;
    private final Settings settings;
    private final Metrics metrics;
    private final HeartbeatWriter heartbeat;
    private volatile @Nullable LeaderElection election;
    private volatile @Nullable ShardLeaders leaders;
    private volatile @Nullable Controller controller;
    private volatile boolean stopping;

    public Replica(ApiServer api, Settings settings, Metrics metrics) {
        this.api = api;
        this.settings = settings;
        this.metrics = metrics;
        this.heartbeat = new HeartbeatWriter(api, settings.namespace(), settings.shard(), this::isWorking);
        metrics.leadership(settings.lease(), () -> controller != null && !stopping);
    }

    /** Returns once the controller has started. */
    public void runAlone() {
        // Makes the namespace of the heartbeat.
        ClusterIdentity.establish(api, settings.namespace());
        lead(LeaderTerm.ALONE);
    }

    /** Returns once this replica leads and its controller has started, or it has been stopped. */
    public void runFor(LeaseCandidate candidate) throws InterruptedException {
        // Makes the Lease's namespace, and shows a lack of rights before the day on which this replica is needed.
        ClusterIdentity.establish(api, settings.namespace());
        LeaderElection bid = new LeaderElection(api, candidate, Replica::abdicate);
        leaders = new ShardLeaders(api, candidate);
        election = bid;
        Optional<LeaderElection.Term> term = bid.acquire();
        term.ifPresent(won -> lead(new LeaderTerm(won.id(), won.previous(), bid::fence)));
    }

    public Readiness readiness() {
        Controller running = controller;
        LeaderElection bid = election;
        if (stopping) {
            return Readiness.not("stopping");
        }
        if (running != null) {
            return running.readiness();
        }
        if (bid == null || bid.isLeading()) {
            return Readiness.not("starting");
        }
        String trouble = bid.lastError();
        return trouble.isEmpty() ? new Readiness(true, "ok: standby for " + bid.leader()) : Readiness.not(trouble);
    }

    public Optional<String> trouble() {
        Controller running = controller;
        return running == null ? Optional.empty() : running.trouble();
    }

    public List<WebhookTarget> webhookTargets() {
        Controller running = controller;
        return running == null ? List.of() : running.webhookTargets();
    }

    public Map<String, String> otherLeaders() {
        ShardLeaders known = leaders;
        return known == null ? Map.of() : known.others();
    }

    /** Takes 27 seconds at most. The Lease is renewed until all else is done. */
    public void stop() {
        Controller running;
        synchronized (this) {
            stopping = true;
            running = controller;
        }
        LOG.atInfo().addKeyValue("reason", "Stopping").log("Stopping");
        LeaderElection bid = election;
        if (bid == null) {
            heartbeat.end();
        }
        if (running != null) {
            running.close();
        }
        try {
            if (bid != null) {
                resign(bid);
            }
            heartbeat.awaitEnd(HEARTBEAT_PATIENCE);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /** If a standby takes over, the heartbeat is left to it, so that readers see no gap. */
    private void resign(LeaderElection bid) throws InterruptedException {
        boolean led = bid.isLeading();
        bid.resign(RELEASE_PATIENCE);
        if (led && !bid.awaitSuccessor(SUCCESSOR_PATIENCE)) {
            heartbeat.end();
        }
    }

    private boolean isWorking() {
        Controller running = controller;
        LeaderElection bid = election;
        return (bid == null || bid.isLeading()) && (running == null || running.isWatching());
    }

    private void lead(LeaderTerm tenure) {
        Controller made = new Controller(api, settings, tenure, heartbeat.start(), metrics);
        synchronized (this) {
            if (stopping) {
                return;
            }
            controller = made;
        }
        made.start();
    }

    /** Past the shutdown hook, whose saving and pushing would be writes. */
    private static synchronized void abdicate(String why) {
        LOG.atError().addKeyValue("reason", "LeaseLost").log("{}. Exiting without another write", why);
        Runtime.getRuntime().halt(1);
    }
}
