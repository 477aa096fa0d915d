package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.cluster.Sighting;
import dev.roundtrip.controller.cluster.Subscription;
import dev.roundtrip.controller.cluster.Watches;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "get",
        description = "List GitSyncs.",
        footer = {"", "Examples:", "  roundtrip get -A --watch", "  roundtrip get shop -o yaml"})
final class GetCommand implements Callable<Integer> {
    private final Invocation invocation;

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
    private @Nullable Output output;

    GetCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Cluster cluster = invocation.connect()) {
            List<ObjectNode> found = find(cluster);
            if (found.isEmpty() && output == null) {
                invocation
                        .terminal()
                        .notice("no GitSyncs in " + (all ? "any namespace" : "namespace " + invocation.namespace())
                                + ". Make one with roundtrip create" + (all ? "" : ", or look everywhere with -A"));
            }
            if (watch) {
                follow(cluster);
            } else {
                print(found);
            }
        }
        return 0;
    }

    private List<ObjectNode> find(Cluster cluster) {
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

    private void print(List<ObjectNode> found) {
        if (output != null) {
            found.forEach(GetCommand::tidy);
            output.print(invocation.terminal(), name != null && !all ? found.getFirst() : Output.list(found));
        } else if (!found.isEmpty()) {
            GitSyncTable table = new GitSyncTable(all);
            found.forEach(table::add);
            table.print(invocation.terminal());
        }
    }

    private void follow(Cluster cluster) throws InterruptedException {
        Terminal terminal = invocation.terminal();
        Changes changes = new Changes(terminal);
        GitSyncTable table = new GitSyncTable(all);
        try (Subscription subscription =
                new Watches().subscribe(cluster.api(), Resource.GIT_SYNCS, all ? "" : cluster.namespace(), changes)) {
            subscription.loadAll();
            while (terminal.isRead()) {
                changes.await().stream().filter(each -> isWanted(each.key())).forEach(each -> show(each, table));
                if (output == null) {
                    table.print(terminal);
                }
            }
        }
    }

    private void show(Sighting sighting, GitSyncTable table) {
        Manifest live = sighting.live();
        if (output == null && live == null) {
            table.addDeleted(sighting.key());
        } else if (live == null) {
            invocation.terminal().notice(sighting.key() + " is deleted");
        } else if (output == null) {
            table.add(live.tree());
        } else {
            output.printNext(invocation.terminal(), tidy(live.tree()));
        }
    }

    private static ObjectNode tidy(ObjectNode object) {
        FieldPath.of("metadata", "managedFields").remove(object);
        return object;
    }

    /** Takes sightings off the watch's thread, less those that a broken watch repeats when it is back. */
    private static final class Changes implements Watches.Listener {
        private final BlockingQueue<Sighting> queue = new LinkedBlockingQueue<>();
        private final Map<ObjectKey, String> versions = new HashMap<>();
        private final Terminal terminal;
        /** Until the first list is in, a failure ends the command and needs no warning. */
        private volatile boolean started;

        private boolean broken;

        Changes(Terminal terminal) {
            this.terminal = terminal;
        }

        /** All that has come since the last call, and at least one. */
        List<Sighting> await() throws InterruptedException {
            started = true;
            List<Sighting> batch = new ArrayList<>(List.of(queue.take()));
            queue.drainTo(batch);
            return batch;
        }

        @Override
        public synchronized void sighted(Sighting sighting) {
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
        public synchronized void recovered() {
            if (broken) {
                broken = false;
                terminal.notice("the watch is back");
            }
        }
    }
}
