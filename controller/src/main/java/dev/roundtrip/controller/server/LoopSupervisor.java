package dev.roundtrip.controller.server;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.concurrent.StallDetector;
import dev.roundtrip.controller.sync.Services;
import dev.roundtrip.controller.sync.SyncLoop;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reports loops that have died or are stuck, and says when a dead one may start again. Such a loop cannot speak for
 * itself, so its GitSync's Ready condition is written from here.
 */
final class LoopSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(LoopSupervisor.class);

    private final Services services;
    private final Supplier<Collection<SyncLoop>> loops;

    /** By the GitSync's ID. */
    private final Map<String, CrashLoopBackoff> restarts = new HashMap<>();

    private final Set<String> stuck = new HashSet<>();
    private boolean closed;

    LoopSupervisor(Services services, Supplier<Collection<SyncLoop>> loops) {
        this.services = services;
        this.loops = loops;
        Scheduler.system().schedule(StallDetector.BETWEEN_LOOKS, this::look);
    }

    /**
     * Returns at once.
     *
     * @param awaitEnd returns once the loop can write nothing more
     * @param restart runs after the back-off, and is given the GitSync as the report left it, if that is known
     */
    synchronized void died(GitSync sync, Throwable fault, Runnable awaitEnd, Consumer<Optional<ObjectEvent>> restart) {
        CrashLoopBackoff history = restarts.computeIfAbsent(sync.id(), _ -> new CrashLoopBackoff());
        Duration pause = history.died(System.nanoTime());
        String message = "The loop of this GitSync died, and starts again from its checkpoint. "
                + InternalErrors.describe(fault);
        services.metrics().of(sync).restarts.increment();
        announce(sync, message);
        Thread.ofVirtual().name("supervisor").start(() -> {
            try {
                report(sync, message);
                awaitEnd.run();
                Scheduler.system().sleep(pause);
                // Again, since a status that the loop was writing when it died may have arrived after the first report.
                Optional<ObjectEvent> reported = report(sync, message);
                synchronized (this) {
                    history.started(System.nanoTime());
                }
                restart.accept(reported);
            } catch (InterruptedException | CancellationException _) {
                // The process is ending.
            }
        });
    }

    /** The GitSync has gone, or has left this shard. */
    synchronized void forget(String sync) {
        restarts.remove(sync);
        stuck.remove(sync);
    }

    /** Why {@code /healthz} fails, if it does. It names no GitSync, since anyone who can reach the port may ask. */
    synchronized Optional<String> trouble() {
        long now = System.nanoTime();
        if (restarts.values().stream().anyMatch(each -> each.isHopeless(now))) {
            return Optional.of("the loop of a GitSync dies again and again");
        }
        return stuck.isEmpty() ? Optional.empty() : Optional.of("the loop of a GitSync is stuck");
    }

    synchronized void close() {
        closed = true;
    }

    /** A stuck loop is not replaced: its thread cannot be stopped, and it may only be slow. */
    private synchronized void look() {
        if (closed) {
            return;
        }
        Scheduler.system().schedule(StallDetector.BETWEEN_LOOKS, this::look);
        restarts.values().removeIf(each -> each.hasRecovered(System.nanoTime()));
        for (SyncLoop loop : loops.get()) {
            GitSync sync = loop.sync();
            Optional<String> place = loop.stuckAt();
            if (place.isPresent() && stuck.add(sync.id())) {
                String message = "The loop of this GitSync is stuck, so restart the controller. "
                        + "Internal error, please report it: no progress at " + place.get();
                announce(sync, message);
                loop.setStuck(message);
                Thread.ofVirtual()
                        .name("supervisor")
                        .start(() -> report(sync, message)
                                .map(ObjectEvent::live)
                                .ifPresent(live -> loop.statusOverwritten(
                                        GitSync.read(live.tree()).status())));
            } else if (place.isEmpty() && stuck.remove(sync.id())) {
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
        services.events().post(sync, true, reason, message);
        services.metrics().of(sync).failed(Reason.INTERNAL_ERROR);
        services.dependencies().publish(sync, sync.status(), false);
    }

    /** Changes Ready alone, so that the next loop goes on from the other conditions. */
    private Optional<ObjectEvent> report(GitSync sync, String message) {
        ApiServer api = services.lanes().statuses(services.api(), sync.id());
        String path = ApiResource.GIT_SYNCS.path(sync.namespace(), sync.name());
        try {
            GitSync now = GitSync.read(api.get(path));
            GitSyncStatus status = now.status();
            List<Condition> conditions = new Conditions(Conditions.outcomesOf(status), false, false)
                    .deriveWith(
                            Outcome.failed(Reason.INTERNAL_ERROR, message),
                            Math.max(0, status.observedGeneration()),
                            status.conditions(),
                            Instant.now());
            ArrayNode patch = Json.array();
            patch.addObject().put("op", "test").put("path", "/metadata/uid").put("value", sync.uid());
            patch.addObject()
                    .put("op", "test")
                    .put("path", "/status/servedBy")
                    .put("value", services.settings().lease());
            patch.addObject()
                    .put("op", "add")
                    .put("path", "/status/conditions")
                    .putArray("value")
                    .addAll(conditions.stream().map(Condition::toJson).toList());
            ObjectNode written = api.jsonPatch(path + "/status" + GitSync.AS_CONTROLLER, patch);
            services.metrics()
                    .find(sync.id())
                    .ifPresent(meters -> meters.show(now, GitSync.read(written).status(), null));
            return Optional.of(ObjectEvent.of(written));
        } catch (ApiException e) {
            LOG.atWarn().addKeyValue("sync", sync.id()).log("The status could not be written: {}", e.text());
            return Optional.empty();
        }
    }
}
