package dev.roundtrip.controller.server;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.target.HomeCluster;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.concurrent.StallDetector;
import dev.roundtrip.controller.fleet.Dependencies;
import dev.roundtrip.controller.metrics.Metrics;
import dev.roundtrip.controller.reconcile.EventRecorder;
import dev.roundtrip.controller.reconcile.ResourceRef;
import dev.roundtrip.controller.sync.SyncLoop;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reports loops that have crashed or are stuck, and decides when a crashed one may start again. Such a loop cannot
 * write its own status, so its GitSync's Ready condition is written from here.
 */
final class LoopSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(LoopSupervisor.class);

    private final Scheduler scheduler;
    private final HomeCluster home;
    private final Dependencies dependencies;
    private final EventRecorder events;
    private final Metrics metrics;
    private final Map<String, CrashLoopBackoff> crashes = new HashMap<>();
    private final Set<String> stuck = new HashSet<>();
    private boolean closed;

    LoopSupervisor(
            Scheduler scheduler, HomeCluster home, Dependencies dependencies, EventRecorder events, Metrics metrics) {
        this.scheduler = scheduler;
        this.home = home;
        this.dependencies = dependencies;
        this.events = events;
        this.metrics = metrics;
    }

    /** Checks a live view of the loops regularly, until {@link #close}. */
    void watch(Collection<SyncLoop> loops) {
        scheduler.schedule(StallDetector.INTERVAL, () -> check(loops));
    }

    /**
     * Returns at once.
     *
     * @param awaitEnd returns once the loop can write nothing more
     * @param restart runs after the back-off. It gets the GitSync as the report left it, if the report was written
     */
    synchronized void crashed(
            GitSync sync, Throwable error, Runnable awaitEnd, Consumer<Optional<ObjectEvent>> restart) {
        CrashLoopBackoff backoff = crashes.computeIfAbsent(sync.id(), _ -> new CrashLoopBackoff());
        Duration pause = backoff.died(scheduler.nanoTime());
        String message =
                "The loop of this GitSync crashed, and restarts from its checkpoint. " + InternalErrors.describe(error);
        metrics.of(sync).restarts.increment();
        announce(sync, message);
        Thread.ofVirtual().name("supervisor").start(() -> {
            try {
                setNotReady(sync, message);
                awaitEnd.run();
                scheduler.sleep(pause);
                // A status that the loop was writing when it crashed may have arrived after the first report.
                Optional<ObjectEvent> reported = setNotReady(sync, message);
                synchronized (this) {
                    backoff.started(scheduler.nanoTime());
                }
                restart.accept(reported);
            } catch (InterruptedException | CancellationException _) {
                // The process is ending.
            }
        });
    }

    /** The GitSync has gone, or has left this shard. */
    synchronized void forget(String sync) {
        crashes.remove(sync);
        stuck.remove(sync);
    }

    /** Why {@code /healthz} fails, if it does. It names no GitSync, because anyone who can reach the port may ask. */
    synchronized Optional<String> trouble() {
        if (crashes.values().stream().anyMatch(each -> each.isHopeless(scheduler.nanoTime()))) {
            return Optional.of("the loop of a GitSync keeps crashing");
        }
        return stuck.isEmpty() ? Optional.empty() : Optional.of("the loop of a GitSync is stuck");
    }

    synchronized void close() {
        closed = true;
    }

    /** A stuck loop is not replaced, because its thread cannot be stopped, and it may only be slow. */
    private synchronized void check(Collection<SyncLoop> loops) {
        if (closed) {
            return;
        }
        watch(loops);
        crashes.values().removeIf(each -> each.hasRecovered(scheduler.nanoTime()));
        for (SyncLoop loop : loops) {
            GitSync sync = loop.sync();
            Optional<String> location = loop.stuckAt();
            if (location.isPresent() && stuck.add(sync.id())) {
                String message = "The loop of this GitSync is stuck, so restart the controller. "
                        + "Internal error, please report it: no progress at " + location.get();
                announce(sync, message);
                loop.setStuck(message);
                Thread.ofVirtual()
                        .name("supervisor")
                        .start(() -> setNotReady(sync, message)
                                .map(ObjectEvent::live)
                                .ifPresent(live -> loop.statusOverwritten(
                                        GitSync.read(live.tree()).status())));
            } else if (location.isEmpty() && stuck.remove(sync.id())) {
                loop.setStuck("");
            }
        }
    }

    private void announce(GitSync sync, String message) {
        String reason = Reason.INTERNAL_ERROR.toString();
        LOG.atError()
                .addKeyValue("sync", sync.id())
                .addKeyValue("reason", reason)
                .log("{}", message);
        events.post(ResourceRef.of(sync), true, reason, message);
        metrics.of(sync).failed(Reason.INTERNAL_ERROR);
        dependencies.publish(sync, sync.status(), false);
    }

    /** Changes only Ready, so that the next loop can go on from the other conditions. */
    private Optional<ObjectEvent> setNotReady(GitSync sync, String message) {
        ApiServer api = home.statusApi(sync);
        ResourceRef ref = ResourceRef.of(sync);
        try {
            GitSync now = GitSync.read(api.get(ref.path()));
            GitSyncStatus status = now.status();
            List<Condition> conditions = new Conditions(Conditions.outcomesOf(status), false, false)
                    .deriveWith(
                            Outcome.failed(Reason.INTERNAL_ERROR, message),
                            Math.max(0, status.observedGeneration()),
                            status.conditions(),
                            scheduler.instant());
            ObjectNode written = ref.writeStatus(
                    api,
                    home.settings().lease(),
                    "/status/conditions",
                    Json.array()
                            .addAll(conditions.stream().map(Condition::toJson).toList()));
            metrics.find(sync.id())
                    .ifPresent(meters -> meters.show(now, GitSync.read(written).status()));
            return Optional.of(ObjectEvent.of(written));
        } catch (ApiException e) {
            LOG.atWarn().addKeyValue("sync", sync.id()).log("The status could not be written: {}", e.text());
            return Optional.empty();
        }
    }
}
