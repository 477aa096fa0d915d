package dev.roundtrip.writeback;

import dev.roundtrip.git.cache.Repositories;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.format.FolderFormatter;
import dev.roundtrip.writeback.format.FolderSettings;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.CommitAuthors;
import dev.roundtrip.writeback.model.FolderClaim;
import dev.roundtrip.writeback.model.RecordStatus;
import dev.roundtrip.writeback.push.BranchPusher;
import dev.roundtrip.writeback.push.BranchWriter;
import dev.roundtrip.writeback.push.PushGate;
import dev.roundtrip.writeback.push.TrackedFolder;
import dev.roundtrip.writeback.push.WriterLimits;
import dev.roundtrip.writeback.queue.CommitQueue;
import dev.roundtrip.writeback.queue.FolderContents;
import dev.roundtrip.writeback.queue.FolderId;
import dev.roundtrip.writeback.queue.PrivacySettings;
import dev.roundtrip.writeback.queue.QueueFiles;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Opens state folders, and runs one writer for each combination of repository, credentials and branch. */
public final class StateBranches implements AutoCloseable {
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);

    private record BranchKey(Remote remote, String branch) {}

    private record Placed(TrackedFolder folder, BranchWriter writer) {}

    private final Repositories repositories;
    private final Path spools;
    private final Duration pushInterval;
    private final Clock clock;
    private final WriterLimits limits;
    private final PushGate gate;
    private final Map<BranchKey, BranchWriter> writers = new HashMap<>();
    private final Map<FolderId, Placed> folders = new HashMap<>();
    private boolean closed;

    public StateBranches(Repositories repositories, Path dataDir, Duration pushInterval, Clock clock, PushGate gate) {
        this(repositories, dataDir, pushInterval, clock, WriterLimits.DEFAULT, gate);
    }

    StateBranches(
            Repositories repositories,
            Path dataDir,
            Duration pushInterval,
            Clock clock,
            WriterLimits limits,
            PushGate gate) {
        this.gate = gate;
        this.repositories = repositories;
        this.spools = dataDir.resolve("state-queue");
        this.pushInterval = pushInterval;
        this.clock = clock;
        this.limits = limits;
        QueueFiles.removeAbandoned(spools, clock.instant());
    }

    /** For a GitSync that has written its folder before. */
    public StateFolder open(FolderSettings settings, Consumer<RecordStatus> listener) {
        return open(settings, FolderClaim.OWNER, listener);
    }

    /**
     * Starts recording a GitSync, after any commits that are still queued for its folder. Failures, including a bad URL
     * or branch name, go to the listener, which is called on the writer's thread and must not block.
     */
    public synchronized StateFolder open(
            FolderSettings settings, FolderClaim entitlement, Consumer<RecordStatus> listener) {
        if (closed) {
            throw new IllegalStateException("The state branches are closed.");
        }
        BranchWriter writer = writers.computeIfAbsent(new BranchKey(settings.remote(), settings.branch()), this::start);
        FolderId id = FolderId.of(settings);
        CommitQueue backlog = takeBacklog(id);
        backlog.useSettings(PrivacySettings.of(settings));
        TrackedFolder folder = place(
                id,
                backlog,
                writer,
                new CommitAuthors(settings.committer(), settings.authorEmail()),
                entitlement,
                status -> listener.accept(
                        status instanceof RecordStatus.Failed(String reason, String message)
                                ? new RecordStatus.Failed(
                                        reason, settings.redactor().text(message))
                                : status));
        return new StateFolder(new FolderFormatter(settings), folder, writer);
    }

    public static String folderOf(String cluster, String namespace, String name) {
        return FileNames.folder(cluster, namespace, name);
    }

    /**
     * Drops what an earlier run queued for folders that another controller may have written since. Pushing it would
     * repeat commits and put old state over new. Call this before those folders are opened.
     */
    public void dropQueued(Predicate<String> paths) {
        QueueFiles.remove(spools, paths);
    }

    /** Leaves a closed folder to another controller. Pushes its queue until the timeout, and drops the rest. */
    public void handOver(String path, Duration patience) throws InterruptedException {
        List<Placed> leaving;
        synchronized (this) {
            leaving = folders.values().stream()
                    .filter(placed -> placed.folder().id().path().equals(path))
                    .toList();
        }
        leaving.forEach(placed -> placed.writer().pushNow());
        long deadline = System.nanoTime() + patience.toNanos();
        for (Placed placed : leaving) {
            try {
                placed.folder()
                        .finished()
                        .copy()
                        .orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                        .get();
            } catch (ExecutionException _) {
                placed.folder().abandon();
                placed.writer().wake();
            }
        }
        dropQueued(path::equals);
    }

    /**
     * Starts a writer, which also pushes what an earlier run queued for deleted GitSyncs. Any other queue waits until
     * its GitSync opens the folder, because the settings may have changed.
     */
    private BranchWriter start(BranchKey key) {
        String owner = key.remote().fingerprint();
        BranchWriter writer = new BranchWriter(
                new BranchPusher(repositories, key.remote(), key.branch(), pushInterval, limits, clock, gate),
                owner,
                limits,
                new Registry());
        for (FolderId id : QueueFiles.leftBehind(spools, owner, key.branch())) {
            if (!folders.containsKey(id)) {
                CommitQueue backlog = takeBacklog(id);
                if (backlog.hasEnded()) {
                    place(
                                    id,
                                    backlog,
                                    writer,
                                    new CommitAuthors(CommitAuthors.gitAuthor(Actor.ROUNDTRIP), ""),
                                    FolderClaim.NEW,
                                    _ -> {})
                            .close();
                }
            }
        }
        writer.start();
        return writer;
    }

    /** Takes the queue over from the folder that was open before, or else loads it from disk. */
    private CommitQueue takeBacklog(FolderId id) {
        Placed before = folders.get(id);
        if (before == null) {
            return new CommitQueue(new QueueFiles(spools, id));
        }
        before.folder().contents().clear();
        before.folder().close();
        before.writer().remove(before.folder());
        before.folder().finished().complete(null);
        return before.folder().queue();
    }

    private TrackedFolder place(
            FolderId id,
            CommitQueue backlog,
            BranchWriter writer,
            CommitAuthors addresses,
            FolderClaim entitlement,
            Consumer<RecordStatus> listener) {
        TrackedFolder folder =
                new TrackedFolder(id, backlog, new FolderContents(backlog, addresses, clock), clock, listener);
        folder.enter(entitlement);
        folders.put(id, new Placed(folder, writer));
        writer.add(folder);
        return folder;
    }

    /** Pushes what is queued, for ten seconds at most. The rest stays on disk for the next start. */
    @Override
    public void close() {
        List<BranchWriter> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(writers.values());
        }
        all.forEach(BranchWriter::stop);
        long deadline = System.nanoTime() + LONGEST_CLOSE.toNanos();
        all.forEach(writer -> writer.awaitStop(Duration.ofNanos(deadline - System.nanoTime())));
    }

    private final class Registry implements BranchWriter.Registry {
        @Override
        public void forget(TrackedFolder folder) {
            synchronized (StateBranches.this) {
                folders.computeIfPresent(
                        folder.id(), (_, placed) -> placed.folder().equals(folder) ? null : placed);
            }
        }

        @Override
        public boolean retire(BranchWriter writer) {
            synchronized (StateBranches.this) {
                return writer.isEmpty() && writers.values().remove(writer);
            }
        }
    }
}
