package dev.roundtrip.controller.server;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.config.Settings;
import dev.roundtrip.controller.http.WebhookTarget;
import dev.roundtrip.controller.sync.Services;
import dev.roundtrip.controller.sync.SyncLoop;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.writeback.StateBranches;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and ends loops as GitSyncs come, go, and move between shards. */
final class LoopManager {
    private static final Logger LOG = LoggerFactory.getLogger(LoopManager.class);
    private static final Duration LAST_PUSH = Duration.ofSeconds(5);

    private record Known(GitSync sync, String version) {}

    private final Services services;
    private final Settings settings;
    private final LoopSupervisor supervisor;
    private final Map<String, Known> known = new HashMap<>();
    private final Map<String, SyncLoop> loops = new ConcurrentHashMap<>();

    /** GitSyncs on their way into or out of this shard. What is sighted meanwhile is acted on afterwards. */
    private final Map<String, CompletableFuture<Boolean>> moves = new ConcurrentHashMap<>();

    /** Loops of deleted GitSyncs that are still deleting their checkpoint, which a namesake must not take for a restored one. */
    private final Map<String, SyncLoop> ending = new ConcurrentHashMap<>();

    /** The UID of each GitSync whose loop has died, until its back-off is over. */
    private final Map<String, String> resting = new ConcurrentHashMap<>();

    private boolean stopped;

    LoopManager(Services services) {
        this.services = services;
        this.settings = services.settings();
        this.supervisor = new LoopSupervisor(services, loops::values);
    }

    synchronized void sighted(ObjectEvent sighting) {
        String id = sighting.key().namespace() + "/" + sighting.key().name();
        if (note(id, sighting)) {
            consider(id);
        }
    }

    List<WebhookTarget> webhookTargets() {
        return loops.values().stream()
                .map(SyncLoop::webhook)
                .filter(Objects::nonNull)
                .toList();
    }

    Optional<String> trouble() {
        return supervisor.trouble();
    }

    void awaitStart() {
        moves.values().forEach(CompletableFuture::join);
        loops.values().forEach(SyncLoop::awaitStart);
    }

    synchronized void stop() {
        stopped = true;
        supervisor.close();
        loops.values().forEach(loop -> loop.stop(false));
    }

    /** The GitSyncs that are for this shard. */
    synchronized List<GitSync> own() {
        return known.values().stream().map(Known::sync).filter(settings::isFor).toList();
    }

    void awaitStop() {
        loops.values().forEach(SyncLoop::awaitStop);
    }

    /** Returns whether that was news. */
    private boolean note(String id, ObjectEvent sighting) {
        Known before = known.get(id);
        if (before != null && !sighting.isAfter(before.version())) {
            return false;
        }
        Manifest live = sighting.live();
        if (live == null) {
            known.remove(id);
            services.peers().remove(id);
        } else {
            GitSync sync = GitSync.read(live.tree());
            known.put(id, new Known(sync, sighting.version()));
            if (services.peers().update(sync) && !settings.isFor(sync)) {
                services.board().progressedElsewhere(sync);
            }
        }
        return true;
    }

    private void consider(String id) {
        if (stopped || moves.containsKey(id)) {
            return;
        }
        Known latest = known.get(id);
        SyncLoop loop = loops.get(id);
        if (latest == null || (loop != null && !latest.sync().uid().equals(loop.uid()))) {
            end(id);
            loop = null;
        }
        if (latest == null) {
            return;
        }
        GitSync sync = latest.sync();
        if (settings.isFor(sync) && settings.holds(sync)) {
            serve(sync, loop);
            return;
        }
        boolean free = settings.isFor(sync) && sync.status().servedBy().isEmpty();
        if (free) {
            services.board().expect(id);
        } else {
            services.peers().setElsewhere(id, true);
            services.dependencies().publish(sync, sync.status(), true);
        }
        if (loop != null || settings.isFor(sync) || settings.holds(sync)) {
            SyncLoop leaving = loop;
            moves.put(id, new CompletableFuture<>());
            Thread.ofVirtual().name(id).start(() -> move(sync, leaving, free));
        }
    }

    private void serve(GitSync sync, @Nullable SyncLoop loop) {
        if (sync.uid().equals(resting.get(sync.id()))) {
            return;
        }
        if (loop != null && loop.serves(sync)) {
            loop.update(sync);
            return;
        }
        if (loop != null) {
            loop.stop(false);
        }
        services.peers().setElsewhere(sync.id(), false);
        services.board().expect(sync.id());
        try {
            loops.put(sync.id(), new SyncLoop(services, sync, loop != null ? loop : ending.get(sync.id()), this::died));
        } catch (RuntimeException | Error fault) {
            services.board().leave(sync.id());
            rest(sync, fault, () -> {});
        }
    }

    private synchronized void died(SyncLoop loop, Throwable fault) {
        GitSync sync = loop.sync();
        if (!stopped && loop.equals(loops.get(sync.id())) && !moves.containsKey(sync.id())) {
            rest(sync, fault, loop::awaitStop);
        } else {
            LOG.atError().addKeyValue("sync", sync.id()).log("{}", InternalErrors.describe(fault));
        }
    }

    private void rest(GitSync sync, Throwable fault, Runnable awaitEnd) {
        resting.put(sync.id(), sync.uid());
        supervisor.died(sync, fault, awaitEnd, reported -> restart(sync, reported));
    }

    private synchronized void restart(GitSync sync, Optional<ObjectEvent> reported) {
        if (resting.remove(sync.id(), sync.uid()) && known.containsKey(sync.id())) {
            reported.ifPresent(sighting -> note(sync.id(), sighting));
            consider(sync.id());
        }
    }

    private void end(String id) {
        SyncLoop loop = loops.remove(id);
        if (loop != null) {
            loop.stop(true);
            ending.put(id, loop);
            Thread.ofVirtual().name(id).start(() -> {
                loop.awaitStop();
                ending.remove(id, loop);
            });
        }
        services.peers().setElsewhere(id, false);
        services.board().leave(id);
        services.dependencies().remove(id);
        supervisor.forget(id);
        services.metrics().remove(id);
    }

    private void move(GitSync sync, @Nullable SyncLoop loop, boolean free) {
        try {
            if (loop != null) {
                dismiss(sync, loop, free);
            }
            moved(sync, settle(sync));
        } catch (InterruptedException | CancellationException _) {
            // The process is ending.
        }
    }

    /** @param staying whether only its status was cleared, so that this shard takes it again */
    private void dismiss(GitSync sync, SyncLoop loop, boolean staying) throws InterruptedException {
        loop.stop(false);
        loop.awaitStop();
        loops.remove(sync.id());
        if (!staying) {
            services.stateBranches()
                    .handOver(StateBranches.folderOf(settings.clusterName(), sync.namespace(), sync.name()), LAST_PUSH);
            services.board().leave(sync.id());
            services.metrics().remove(sync.id());
            supervisor.forget(sync.id());
            resting.remove(sync.id());
            String message = "No longer served by " + settings.lease() + ". It waits for a controller "
                    + (sync.shard().isEmpty() ? "without --shard" : "with --shard " + sync.shard());
            LOG.atInfo()
                    .addKeyValue("sync", sync.id())
                    .addKeyValue("reason", "LeftShard")
                    .log("{}", message);
            services.events().post(sync, false, "LeftShard", message);
        }
    }

    private Optional<ObjectEvent> settle(GitSync sync) throws InterruptedException {
        ShardAssignment custody = new ShardAssignment(
                services.lanes().statuses(services.api(), sync.id()), settings, services.heartbeat(), sync);
        Backoff backoff = new Backoff();
        while (true) {
            try {
                return custody.settle();
            } catch (ApiException e) {
                LOG.atWarn().addKeyValue("sync", sync.id()).log("status.servedBy cannot be written: {}", e.text());
                if (ApiErrors.needsIntervention(e)) {
                    // This may last, and must not hold up the others.
                    services.board().leave(sync.id());
                }
            }
            Scheduler.system().sleep(backoff.next());
        }
    }

    private synchronized void moved(GitSync sync, Optional<ObjectEvent> outcome) {
        String id = sync.id();
        CompletableFuture<Boolean> move = Objects.requireNonNull(moves.remove(id));
        Known latest = known.get(id);
        // Unless the watch has seen it go since.
        if (latest != null) {
            outcome.ifPresent(sighting -> note(id, sighting));
        }
        // One that has gone, and that the watch has yet to report, is left to the watch.
        if (latest == null || outcome.isPresent() || !latest.sync().uid().equals(sync.uid())) {
            consider(id);
        }
        if (!loops.containsKey(id) && !moves.containsKey(id)) {
            services.board().leave(id);
        }
        move.complete(true);
    }
}
