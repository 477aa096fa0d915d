package dev.roundtrip.controller.cli.command;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cli.terminal.OutputFormat;
import dev.roundtrip.controller.cli.terminal.Terminal;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.CurrentStatus;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.HeartbeatReader;
import dev.roundtrip.controller.user.Liveness;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "get",
        description = "List GitSyncs.",
        footer = {"", "Examples:", "  roundtrip get -A --watch", "  roundtrip get shop -o yaml"})
public final class GetCommand implements Callable<Integer> {
    /** No GitSync changes when its controller dies, so a watch has to look for itself. */
    private static final Duration BETWEEN_HEARTBEATS = Duration.ofSeconds(2);

    private final Invocation invocation;

    private final Set<String> doubts = new HashSet<>();

    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Only this GitSync.")
    private @Nullable String name;

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "In every namespace.")
    private boolean all;

    @Option(
            names = {"-w", "--watch"},
            description = "Go on to print each change, until Ctrl-C.")
    private boolean watch;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "json or yaml. Default: a table.")
    private @Nullable OutputFormat output;

    public GetCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (ClusterClient cluster = invocation.connect()) {
            List<ObjectNode> found = find(cluster);
            if (found.isEmpty() && output == null) {
                invocation
                        .terminal()
                        .notice("no GitSyncs in " + (all ? "any namespace" : "namespace " + invocation.namespace())
                                + (all
                                        ? ". To make one, see roundtrip create --help"
                                        : ". Look everywhere with roundtrip get -A"));
            }
            if (watch) {
                follow(cluster);
            } else {
                print(cluster, found);
            }
        }
        return 0;
    }

    private List<ObjectNode> find(ClusterClient cluster) {
        if (name != null && !all) {
            return List.of(cluster.gitSyncJson(name));
        }
        List<ObjectNode> found = cluster.gitSyncs(all).stream()
                .filter(object -> isWanted(ObjectKey.of(object)))
                .toList();
        if (name != null && found.isEmpty()) {
            throw new Failure("no GitSync " + name + " in any namespace. List them with roundtrip get -A");
        }
        return found;
    }

    private boolean isWanted(ObjectKey key) {
        return name == null || name.equals(key.name());
    }

    private void print(ClusterClient cluster, List<ObjectNode> found) {
        Map<String, Liveness> serving = new HeartbeatReader(cluster.api())
                .of(found.stream().map(GitSync::read).toList());
        GitSyncTable table = new GitSyncTable(invocation.terminal(), all);
        List<ObjectNode> shown = new ArrayList<>();
        for (ObjectNode object : found) {
            CurrentStatus current = current(object, serving);
            if (output == null) {
                table.add(object, current);
            } else {
                shown.add(tidy(object, current));
            }
        }
        if (output != null) {
            output.print(invocation.terminal(), name != null && !all ? shown.getFirst() : OutputFormat.list(shown));
        } else if (!found.isEmpty()) {
            table.print();
        }
    }

    private void follow(ClusterClient cluster) throws InterruptedException {
        Terminal terminal = invocation.terminal();
        Changes changes = new Changes(terminal);
        GitSyncTable table = new GitSyncTable(terminal, all);
        Map<ObjectKey, Followed> followed = new TreeMap<>();
        try (Subscription subscription = new Watches()
                .subscribe(cluster.api(), ApiResource.GIT_SYNCS, all ? "" : cluster.namespace(), changes)) {
            subscription.loadAll();
            while (terminal.isRead()) {
                List<ObjectEvent> batch = changes.await(BETWEEN_HEARTBEATS).stream()
                        .filter(each -> isWanted(each.key()))
                        .toList();
                Set<ObjectKey> unchanged = new TreeSet<>(followed.keySet());
                Map<String, Liveness> serving = new HeartbeatReader(cluster.api())
                        .of(Stream.concat(
                                        followed.values().stream().map(Followed::sync),
                                        batch.stream()
                                                .flatMap(each -> Stream.ofNullable(each.live()))
                                                .map(live -> GitSync.read(live.tree())))
                                .toList());
                for (ObjectEvent sighting : batch) {
                    unchanged.remove(sighting.key());
                    followed.compute(sighting.key(), (key, _) -> show(key, sighting.live(), serving, table));
                }
                for (ObjectKey key : unchanged) {
                    followed.computeIfPresent(
                            key,
                            (_, known) -> known.isOutdated(serving) ? show(key, known.live(), serving, table) : known);
                }
                if (output == null && !(batch.isEmpty() && followed.isEmpty())) {
                    table.print();
                }
            }
        }
    }

    /** A GitSync as it was last printed. */
    private record Followed(Manifest live, GitSync sync, Liveness serving) {
        /** A heartbeat that cannot be read, as while the API server is down, is no news. */
        boolean isOutdated(Map<String, Liveness> all) {
            Liveness.State now = all.getOrDefault(sync.id(), serving).state();
            return now != serving.state() && now != Liveness.State.UNKNOWN;
        }
    }

    /** Gives null for a GitSync that has been deleted. */
    private @Nullable Followed show(
            ObjectKey key, @Nullable Manifest live, Map<String, Liveness> serving, GitSyncTable table) {
        if (live == null) {
            if (output == null) {
                table.addDeleted(key);
            } else {
                invocation.terminal().notice(key + " is deleted");
            }
            return null;
        }
        CurrentStatus current = current(live.tree(), serving);
        if (output == null) {
            table.add(live.tree(), current);
        } else {
            output.printNext(invocation.terminal(), tidy(live.tree(), current));
        }
        return new Followed(live, current.sync(), current.serving());
    }

    private CurrentStatus current(ObjectNode object, Map<String, Liveness> serving) {
        GitSync sync = GitSync.read(object);
        CurrentStatus current = new CurrentStatus(sync, Objects.requireNonNull(serving.get(sync.id())));
        current.doubt().filter(doubts::add).ifPresent(invocation.terminal()::notice);
        return current;
    }

    private static ObjectNode tidy(ObjectNode object, CurrentStatus current) {
        CurrentJson.status(object.withObjectProperty("status"), current);
        FieldPath.of("metadata", "managedFields").remove(object);
        return object;
    }

    /** Takes sightings off the watch's thread, less those that a broken watch repeats when it is back. */
    private static final class Changes implements Watches.Listener {
        private final BlockingQueue<ObjectEvent> queue = new LinkedBlockingQueue<>();
        private final Map<ObjectKey, String> versions = new HashMap<>();
        private final Terminal terminal;
        /** Until the first list is in, a failure ends the command and needs no warning. */
        private volatile boolean started;

        private boolean broken;

        Changes(Terminal terminal) {
            this.terminal = terminal;
        }

        /** All that has come since the last call, which is nothing if the time is up first. */
        List<ObjectEvent> await(Duration limit) throws InterruptedException {
            started = true;
            List<ObjectEvent> batch = new ArrayList<>();
            Optional.ofNullable(queue.poll(limit.toMillis(), TimeUnit.MILLISECONDS))
                    .ifPresent(batch::add);
            queue.drainTo(batch);
            return batch;
        }

        @Override
        public synchronized void onEvent(ObjectEvent sighting) {
            String seen = versions.get(sighting.key());
            if (seen == null || sighting.gone() || sighting.isAfter(seen)) {
                versions.compute(sighting.key(), (_, _) -> sighting.gone() ? null : sighting.version());
                queue.add(sighting);
            }
        }

        @Override
        public synchronized void failed(ApiException cause) {
            if (started && !broken) {
                broken = true;
                terminal.warning("the watch broke, and is tried again: " + cause.text());
            }
        }

        @Override
        public synchronized void versionsReset() {
            versions.clear();
        }

        @Override
        public synchronized void recovered() {
            if (broken) {
                broken = false;
                terminal.notice("the watch is back");
            }
        }
    }
}
