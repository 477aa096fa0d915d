package dev.roundtrip.writeback.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.FileEdit;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.Tree;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.FolderClaim;
import dev.roundtrip.writeback.model.RecordStatus.Failed;
import dev.roundtrip.writeback.queue.PendingCommit;
import dev.roundtrip.writeback.queue.PushAttempt;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One attempt to push several folders' queued commits on one tip. It locks their queues until it is closed. */
final class PushBatch implements AutoCloseable {
    /** @param time never earlier than that of the folder's previous commit, so that sorting keeps their order */
    private record Queued(TrackedFolder folder, PendingCommit commit, Instant time) {}

    private final BranchTip base;
    private final List<TrackedFolder> claimed;
    /** The tree id in the base of each folder that passed the guards. */
    private final Map<TrackedFolder, String> admitted = new HashMap<>();
    /** Each changed folder's last commit. */
    private final Map<TrackedFolder, String> changed = new HashMap<>();

    private final Map<TrackedFolder, TrackedFolder.Seen> after = new HashMap<>();
    private final Map<TrackedFolder, TrackedFolder.Deploy> deploys = new HashMap<>();

    private final List<Queued> queue = new ArrayList<>();
    private final boolean asResync;
    private final String branch;

    private BranchTip head;
    private int commits;

    /** @param asResync whether to collapse each folder's queue into one commit */
    PushBatch(BranchTip base, String branch, List<TrackedFolder> folders, boolean asResync) {
        this.asResync = asResync;
        this.branch = branch;
        this.base = base;
        this.head = base;
        this.claimed =
                folders.stream().filter(folder -> folder.queue().tryLock()).toList();
    }

    /** Makes the commits and returns their number. Folders that need none are reported as recorded. */
    int build() throws GitException, IOException {
        Optional<Tree> tree = base.tree();
        Optional<Failed> foreign = tree.isEmpty() ? Optional.empty() : WriteGuards.ofBranch(tree.get(), branch);
        for (TrackedFolder folder : claimed) {
            if (foreign.isEmpty()) {
                admit(folder);
            } else {
                bar(folder, foreign.get());
            }
        }
        queue.sort(Comparator.comparing(Queued::time));
        for (Queued queued : queue) {
            commit(queued.folder(), queued.commit());
        }
        if (asResync && commits == 0 && !queue.isEmpty()) {
            commitNothing(queue.getFirst());
        }
        admitted.forEach((folder, id) -> {
            if (!changed.containsKey(folder)) {
                folder.queue().settle(true);
                folder.recorded(folder.seen()
                        .filter(seen -> seen.tree().equals(id))
                        .orElseGet(() -> new TrackedFolder.Seen(
                                id,
                                id.isEmpty()
                                        ? ""
                                        : base.lastCommitOf(folder.id().path()))));
            }
        });
        return commits;
    }

    private void admit(TrackedFolder folder) throws GitException, IOException {
        // Wait for the resync. Until then, the empty queue would be mistaken for an up-to-date record.
        if (folder.queue().lacksResync() && !folder.isClosed()) {
            return;
        }
        String id = base.treeOf(folder.id().path());
        Optional<PushAttempt> attempt = folder.queue().attempt();
        if (attempt.isPresent()) {
            // Comparing the tree id first usually avoids a fetch of the history.
            folder.queue().settle(attempt.get().tree().equals(id) && base.includes(attempt.get()));
        }
        boolean tampered = folder.seen().filter(seen -> seen.tree().equals(id)).isEmpty();
        Optional<Tree> tree = base.tree().filter(_ -> tampered);
        FolderClaim entitlement = folder.folderClaim();
        // A restore must first see for itself that there is no record. A takeover must wait for the complete contents.
        if (id.isEmpty()
                ? entitlement == FolderClaim.RESTORING
                : entitlement == FolderClaim.TAKEOVER && !folder.contents().isComplete()) {
            if (!folder.isClosed()) {
                return;
            }
            entitlement = FolderClaim.NEW;
        }
        Optional<Failed> taken =
                tree.isEmpty() ? Optional.empty() : WriteGuards.ofFolder(tree.get(), folder.id(), entitlement);
        if (taken.isPresent()) {
            bar(folder, taken.get());
            return;
        }
        admitted.put(folder, id);
        Instant time = Instant.MIN;
        List<PendingCommit> sealed = folder.contents().seal(tampered);
        for (PendingCommit commit : asResync ? PendingCommit.collapse(sealed) : sealed) {
            time = commit.time().isAfter(time) ? commit.time() : time;
            queue.add(new Queued(folder, commit, time));
        }
    }

    /** Drops the queued commits. Once the guard passes, a resync writes the folder's current contents. */
    private static void bar(TrackedFolder folder, Failed why) {
        folder.queue().discard();
        folder.blocked(why);
    }

    private void commit(TrackedFolder folder, PendingCommit commit) throws GitException, IOException {
        String path = folder.id().path();
        List<FileEdit> edits =
                new ArrayList<>(TreeEdits.of(commit, path, head.tree().orElse(null)));
        if (edits.isEmpty()) {
            return;
        }
        if (head.commit().isEmpty()) {
            edits.add(WriteGuards.marker());
        }
        head.repository()
                .commit(
                        head.commit().orElse(null),
                        edits,
                        folder.contents().addresses().of(commit.author()),
                        committer(folder, commit),
                        commit.time(),
                        commit.message().text(path))
                .ifPresent(id -> {
                    head = new BranchTip(head.repository(), id);
                    changed.put(folder, id);
                    commits++;
                    if (commit.message().cause() == Cause.DEPLOY) {
                        deploys.put(
                                folder,
                                new TrackedFolder.Deploy(commit.message().source(), id));
                    }
                });
    }

    /** If a refused value is gone again, the resync is empty. The host must still accept it to replace the queue. */
    private void commitNothing(Queued queued) throws GitException {
        PendingCommit commit = queued.commit();
        if (head.commit().isPresent()) {
            String id = head.repository()
                    .emptyCommit(
                            head.commit().get(),
                            queued.folder().contents().addresses().of(commit.author()),
                            committer(queued.folder(), commit),
                            commit.time(),
                            commit.message().text(queued.folder().id().path()));
            head = new BranchTip(head.repository(), id);
            changed.put(queued.folder(), id);
            commits++;
        }
    }

    /** A server that checks signatures also checks the committer, so a corrected one applies to queued commits too. */
    private static Author committer(TrackedFolder folder, PendingCommit commit) {
        return folder.isClosed()
                ? commit.committer()
                : folder.contents().addresses().committer();
    }

    Set<TrackedFolder> changedFolders() {
        return changed.keySet();
    }

    /** Whether a folder's settings have changed since its commits were made. */
    boolean isOutdated() {
        return changed.keySet().stream().anyMatch(folder -> folder.queue().isOutdated());
    }

    /** After a push, each changed folder's tree id in it. */
    Map<TrackedFolder, String> trees() {
        Map<TrackedFolder, String> trees = new HashMap<>();
        after.forEach((folder, seen) -> trees.put(folder, seen.tree()));
        return trees;
    }

    /** Removes from the host's answer whatever it may have quoted from this push. */
    String censor(String words) {
        Set<String> names = new HashSet<>(List.of(branch, "refs/heads/" + branch));
        for (Queued queued : queue) {
            String folder = queued.folder().id().path();
            queued.commit().files().paths().forEach(path -> names.add(folder + "/" + path));
        }
        return RefusalText.censor(words, names, queue.stream().flatMap(PushBatch::texts));
    }

    private static Stream<String> texts(Queued queued) {
        PendingCommit commit = queued.commit();
        return Stream.concat(
                Stream.of(commit.message().text(queued.folder().id().path())),
                commit.files().written().values().stream().map(blob -> new String(blob.content(), UTF_8)));
    }

    /** Each queue remembers the attempt until it is confirmed, because even a refused push may have arrived. */
    PushResult push(String owner) throws GitException, IOException {
        String id = head.commit().orElseThrow();

        for (Map.Entry<TrackedFolder, String> entry : changed.entrySet()) {
            TrackedFolder folder = entry.getKey();
            String tree = head.treeOf(folder.id().path());
            after.put(folder, new TrackedFolder.Seen(tree, entry.getValue()));
            folder.queue().attempting(base.commit().orElse(""), id, tree, owner);
        }
        return head.repository().push(id, this::censor);
    }

    /** Call this once the server has accepted the push. */
    void confirm() {
        deploys.forEach(TrackedFolder::deployed);
        after.forEach((folder, seen) -> {
            folder.queue().settle(true);
            folder.recorded(seen);
        });
    }

    BranchTip head() {
        return head;
    }

    @Override
    public void close() {
        claimed.forEach(folder -> folder.queue().unlock());
    }
}
