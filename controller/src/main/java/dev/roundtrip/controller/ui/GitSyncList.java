package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.CurrentStatus;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.HeartbeatReader;
import dev.roundtrip.controller.user.Liveness;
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
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A summary of every GitSync, kept current by one watch however many pages are open. */
final class GitSyncList implements Watches.Listener, AutoCloseable {
    /** @param changed the value of {@link #clock} when it last did */
    private record Row(String version, long changed, CurrentStatus current, ObjectNode summary) {}

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(25);
    private static final Duration BETWEEN_LISTS = Duration.ofSeconds(5);

    /** No GitSync changes when its controller dies, so the heartbeats are polled. */
    private static final Duration BETWEEN_HEARTBEATS = Duration.ofSeconds(2);

    private final ClusterClient cluster;
    private final UnaryOperator<String> pastable;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("fleet").factory());
    private final boolean all;
    private final ObjectNode about;
    private final Map<ObjectKey, Row> rows = new HashMap<>();
    private long clock = 1;
    private long lastRemoval = 1;
    private String problem = "";
    private Runnable stop = () -> {};

    private GitSyncList(ClusterClient cluster, UnaryOperator<String> pastable, boolean all, ObjectNode about) {
        this.pastable = pastable;
        this.cluster = cluster;
        this.all = all;
        this.about = about;
    }

    /** Returns once the GitSyncs are read. For a user who may not watch them, they are listed again and again. */
    static GitSyncList follow(
            ClusterClient cluster, boolean everywhere, String context, UnaryOperator<String> pastable) {
        cluster.requireCrd();
        boolean all = everywhere && AccessReview.isAllowed(cluster.api(), "list", ApiResource.GIT_SYNCS, "", "");
        String namespace = all ? "" : cluster.namespace();
        if (!all && !AccessReview.isAllowed(cluster.api(), "list", ApiResource.GIT_SYNCS, namespace, "")) {
            throw new Failure("you may not list GitSyncs in namespace " + namespace + ". Name yours with -n");
        }
        GitSyncList fleet = new GitSyncList(
                cluster,
                pastable,
                all,
                Json.object()
                        .put("create", pastable.apply("roundtrip create shop -n " + cluster.namespace()))
                        .put("context", context)
                        .put("namespace", namespace)
                        .put("narrowed", everywhere && !all));
        if (AccessReview.isAllowed(cluster.api(), "watch", ApiResource.GIT_SYNCS, namespace, "")) {
            Subscription subscription = new Watches().subscribe(cluster.api(), ApiResource.GIT_SYNCS, namespace, fleet);
            fleet.stop = subscription::close;
            subscription.loadAll();
        } else {
            fleet.list();
            fleet.repeat(fleet::list, BETWEEN_LISTS);
        }
        fleet.checkControllers();
        fleet.repeat(fleet::checkControllers, BETWEEN_HEARTBEATS);
        return fleet;
    }

    /**
     * What has changed since the answer whose {@code clock} the call gives as {@code since}, waiting a while if nothing
     * has. The answer is {@code whole} if it replaces all that came before.
     */
    synchronized JsonNode changes(DashboardRequest call) throws InterruptedException {
        long since = call.parsed("since", Long::valueOf).orElse(0L);
        if (since == clock) {
            AtomicBoolean overdue = new AtomicBoolean();
            Scheduler.Task alarm = Scheduler.system().schedule(LONGEST_WAIT, () -> {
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
    public synchronized void onEvent(ObjectEvent sighting) {
        Row known = rows.get(sighting.key());
        if (known != null && sighting.version().equals(known.version()) && !sighting.gone()) {
            return;
        }
        Manifest live = sighting.live();
        if (live == null) {
            rows.remove(sighting.key());
            lastRemoval = ++clock;
            wake();
        } else {
            Liveness serving = known == null ? Liveness.YES : known.current().serving();
            put(sighting.key(), sighting.version(), new CurrentStatus(GitSync.read(live.tree()), serving));
        }
    }

    /** Whether the page already says that no controller is serving the GitSync. */
    synchronized boolean isUnserved(GitSync sync) {
        Row row = rows.get(new ObjectKey(GitSync.GROUP, GitSync.KIND, sync.namespace(), sync.name()));
        return row != null && row.current().serving().isAbsent();
    }

    private void put(ObjectKey key, String version, CurrentStatus current) {
        ObjectNode summary = GitSyncSummary.of(current, pastable).put("version", version);
        Row known = rows.get(key);
        if (known == null || !known.summary().equals(summary)) {
            rows.put(key, new Row(version, ++clock, current, summary));
            wake();
        }
    }

    private void checkControllers() {
        List<GitSync> syncs;
        synchronized (this) {
            syncs = rows.values().stream().map(row -> row.current().sync()).toList();
        }
        Map<String, Liveness> answers = new HeartbeatReader(cluster.api()).of(syncs);
        synchronized (this) {
            Map.copyOf(rows).forEach((key, row) -> {
                Liveness before = row.current().serving();
                Liveness now = answers.getOrDefault(row.current().sync().id(), before);
                // The cause holds an age, and sending every row anew for that would never let the page rest.
                boolean news =
                        now.state() != before.state() && !(before.isAbsent() && now.state() == Liveness.State.UNKNOWN);
                if (news
                        || row.summary().path("holds").size()
                                != row.current().holds().size()) {
                    put(key, row.version(), new CurrentStatus(row.current().sync(), news ? now : before));
                }
            });
        }
    }

    private void repeat(Runnable task, Duration pause) {
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                // The executor would cancel the task in silence, and the page would go on saying "live".
                report("the dashboard has failed to read the cluster. Start roundtrip ui again");
            }
        };
        var _ = timer.scheduleWithFixedDelay(guarded, pause.toSeconds(), pause.toSeconds(), TimeUnit.SECONDS);
    }

    @Override
    public void failed(ApiException cause) {
        report(Failure.describe(cause));
    }

    @Override
    public synchronized void versionsReset() {
        rows.replaceAll((_, row) -> new Row("", row.changed(), row.current(), row.summary()));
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
            onEvent(ObjectEvent.of(object));
        }
        gone.forEach(key -> onEvent(new ObjectEvent(key, "", null, true)));
    }

    @Override
    public void close() {
        timer.shutdownNow();
        stop.run();
    }
}
