package dev.roundtrip.controller.cli.command;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.DeployEntry;
import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cli.terminal.OutputFormat;
import dev.roundtrip.controller.cli.terminal.Table;
import dev.roundtrip.controller.cli.terminal.Terminal;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.preview.Inspection;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.controller.user.StateLogs;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.cache.Repositories;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.process.TempFolder;
import dev.roundtrip.writeback.read.StateLog;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "log",
        description = "Show who changed what, from the state branch.",
        footer = {"", "Examples:", "  roundtrip log shop deployment/web --limit 5", "  roundtrip log shop --revisions"})
public final class LogCommand extends ObjectCommand {

    @Option(names = "--revisions", description = "Show the last deploys instead, to choose one for rollback.")
    private boolean revisions;

    @Option(names = "--limit", paramLabel = "COUNT", description = "The most commits to show. Default: 20.")
    private int limit = 20;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "json or yaml. Default: a table.")
    private @Nullable OutputFormat output;

    /** Rows are printed before the later ones are known, so the columns start as wide as they are likely to get. */
    private final Table entries =
            new Table(List.of("COMMIT", "TIME", "AUTHOR", "CAUSE", "SOURCE", "SUBJECT")).widen(7, 20, 28, 8, 7);

    private int printed;

    public LogCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() throws IOException, GitException {
        if (limit < 1) {
            throw new Failure("--limit must be 1 or more");
        }
        if (revisions) {
            printRevisions();
            return 0;
        }
        invocation.terminal().progress("Reading the state branch");
        try (ClusterClient cluster = invocation.connect()) {
            read(cluster, cluster.gitSync(name));
        }
        if (output != null) {
            output.endList(invocation.terminal(), printed == 0);
        } else if (printed == 0) {
            invocation.terminal().notice("the state branch has no commit about " + (object == null ? name : object));
        }
        return 0;
    }

    private void print(StateLog.Entry entry) {
        if (output != null) {
            output.printItem(invocation.terminal(), entry.toJson(), printed == 0);
        } else {
            entries.row(List.of(
                    Revision.shortId(entry.commit()),
                    entry.time().toString(),
                    entry.author().name(),
                    entry.causeWord(),
                    Revision.shortId(entry.sourceRevision()),
                    entry.subject()));
            entries.print(invocation.terminal());
        }
        printed++;
    }

    private void printRevisions() {
        if (object != null) {
            throw new Failure("--revisions is about the whole GitSync. Leave " + object + " out");
        }
        List<DeployEntry> history;
        try (ClusterClient cluster = invocation.connect()) {
            history = cluster.gitSync(name).status().history().stream()
                    .limit(limit)
                    .toList();
        }
        Terminal terminal = invocation.terminal();
        if (output != null) {
            output.print(terminal, Json.MAPPER.valueToTree(history));
        } else if (history.isEmpty()) {
            terminal.notice(name + " has deployed nothing yet");
        } else {
            Table table = new Table(List.of("REVISION", "CHART", "APPLIED", "BY", "INPUTS", "AUTHOR", "SUBJECT"));
            history.forEach(entry -> table.row(List.of(
                    Revision.shortId(entry.revision()),
                    entry.chartVersion(),
                    entry.time(),
                    entry.rollback() ? "rollback" : "deploy",
                    entry.inputs(),
                    entry.author(),
                    entry.subject())));
            table.print(terminal);
        }
    }

    private void read(ClusterClient cluster, GitSync sync) throws IOException, GitException {
        ObjectKey key = object(cluster, sync).map(NamedObject::key).orElse(null);
        try (TempFolder scratch = TempFolder.create();
                Repositories repositories = new Repositories(scratch.folder(), true)) {
            StateLog log = StateLogs.open(cluster, sync, repositories);
            log.read(
                    Optional.ofNullable(key).map(named -> recorded(cluster, sync, named)),
                    _ -> true,
                    limit,
                    this::print);
        }
    }

    /** Only the checkpoint tells the keyed form of a name. The history is still to be had when that is damaged. */
    private static ObjectKey recorded(ClusterClient cluster, GitSync sync, ObjectKey key) {
        try {
            return new Inspection(cluster.api(), sync).redactor().key(key);
        } catch (UnreadableCheckpointException | Refusal _) {
            return key;
        }
    }
}
