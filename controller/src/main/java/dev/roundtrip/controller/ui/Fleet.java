package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.Alarm;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.cluster.Rights;
import dev.roundtrip.controller.cluster.Sighting;
import dev.roundtrip.controller.cluster.Subscription;
import dev.roundtrip.controller.cluster.Watches;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A summary of every GitSync, kept current by one watch however many pages are open. */
final class Fleet implements Watches.Listener, AutoCloseable {
    /** @param changed the value of {@link #clock} when it last did */
    private record Row(String version, long changed, ObjectNode summary) {}

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(25);
    private static final Duration BETWEEN_LISTS = Duration.ofSeconds(5);

    private final Cluster cluster;
    private final boolean all;
    private final ObjectNode about;
    private final Map<ObjectKey, Row> rows = new HashMap<>();
    private long clock = 1;
    private long lastRemoval = 1;
    private String problem = "";
    private Runnable stop = () -> {};

    private Fleet(Cluster cluster, boolean all, ObjectNode about) {
        this.cluster = cluster;
        this.all = all;
        this.about = about;
    }

    /** Returns once the GitSyncs are read. For a user who may not watch them, they are listed again and again. */
    static Fleet follow(Cluster cluster, boolean everywhere, String context) {
        cluster.requireCrd();
        boolean all = everywhere && Rights.allow(cluster.api(), "list", Resource.GIT_SYNCS, "", "");
        String namespace = all ? "" : cluster.namespace();
        if (!all && !Rights.allow(cluster.api(), "list", Resource.GIT_SYNCS, namespace, "")) {
            throw new Failure("you may not list GitSyncs in namespace " + namespace + ". Name yours with -n");
        }
        Fleet fleet = new Fleet(
                cluster,
                all,
                Json.object()
                        .put("context", context)
                        .put("namespace", namespace)
                        .put("narrowed", everywhere && !all));
        if (Rights.allow(cluster.api(), "watch", Resource.GIT_SYNCS, namespace, "")) {
            Subscription subscription = new Watches().subscribe(cluster.api(), Resource.GIT_SYNCS, namespace, fleet);
            fleet.stop = subscription::close;
            subscription.loadAll();
        } else {
            ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
                    Thread.ofPlatform().daemon().name("lists").factory());
            fleet.stop = timer::shutdownNow;
            fleet.list();
            long pause = BETWEEN_LISTS.toSeconds();
            var _ = timer.scheduleWithFixedDelay(fleet::list, pause, pause, TimeUnit.SECONDS);
        }
        return fleet;
    }

    /**
     * What has changed since the answer whose {@code clock} the call gives as {@code since}, waiting a while if nothing
     * has. The answer is {@code whole} if it replaces all that came before.
     */
    synchronized JsonNode changes(Call call) throws InterruptedException {
        long since = call.parsed("since", Long::valueOf).orElse(0L);
        if (since == clock) {
            AtomicBoolean overdue = new AtomicBoolean();
            Alarm alarm = Alarm.after(LONGEST_WAIT, () -> {
                overdue.set(true);
                wake();
            });
            try {
                while (since == clock && !overdue.get()) {
                    wait();
                }
            } finally {
                alarm.cancel();
            }
        }
        boolean whole = since < lastRemoval || since > clock;
        ObjectNode answer =
                about.deepCopy().put("clock", clock).put("whole", whole).put("problem", problem);
        ArrayNode changed = answer.putArray("syncs");
        rows.values().stream().filter(row -> whole || row.changed() > since).forEach(row -> changed.add(row.summary()));
        return answer;
    }

    @Override
    public synchronized void sighted(Sighting sighting) {
        Row known = rows.get(sighting.key());
        if (known != null && sighting.version().equals(known.version()) && !sighting.gone()) {
            return;
        }
        Manifest live = sighting.live();
        clock++;
        if (live == null) {
            rows.remove(sighting.key());
            lastRemoval = clock;
        } else {
            ObjectNode summary = Summary.of(GitSync.read(live.tree())).put("version", sighting.version());
            rows.put(sighting.key(), new Row(sighting.version(), clock, summary));
        }
        wake();
    }

    @Override
    public void failed(ApiException cause) {
        report(Failure.describe(cause));
    }

    @Override
    public void recovered() {
        report("");
    }

    private synchronized void report(String text) {
        if (!problem.equals(text)) {
            problem = text;
            clock++;
            wake();
        }
    }

    private synchronized void wake() {
        notifyAll();
    }

    private void list() {
        try {
            replace(cluster.gitSyncs(all));
            recovered();
        } catch (ApiException | Failure e) {
            report(Failure.describe(e));
        }
    }

    private synchronized void replace(List<ObjectNode> present) {
        Set<ObjectKey> gone = new HashSet<>(rows.keySet());
        for (ObjectNode object : present) {
            gone.remove(ObjectKey.of(object));
            sighted(Sighting.of(object));
        }
        gone.forEach(key -> sighted(new Sighting(key, "", null, true)));
    }

    @Override
    public void close() {
        stop.run();
    }
}
