package dev.roundtrip.writeback;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.Edit;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.Tree;
import dev.roundtrip.writeback.RecordStatus.Failed;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One try at pushing what several folders have queued, on one tip. It holds their backlogs' claims until closed. */
final class Batch implements AutoCloseable {
    /** @param time never earlier than that of the folder's commit before, so that sorting keeps their order */
    private record Queued(Folder folder, PendingCommit commit, Instant time) {}

    private final BranchTip base;
    private final List<Folder> claimed;
    /** The id that each folder which passed the guards has in the base. */
    private final Map<Folder, String> admitted = new HashMap<>();
    /** Each changed folder's last commit. */
    private final Map<Folder, String> changed = new HashMap<>();

    private final Map<Folder, Folder.Seen> after = new HashMap<>();
    private final Map<Folder, Folder.Deploy> deploys = new HashMap<>();

    private BranchTip head;
    private int commits;

    Batch(BranchTip base, List<Folder> folders) {
        this.base = base;
        this.head = base;
        this.claimed =
                folders.stream().filter(folder -> folder.backlog().claim()).toList();
    }

    /**
     * Makes the commits, and is done with the folders that need none.
     *
     * @return how many it made
     */
    int build(String branch) throws GitException, IOException {
        Optional<Tree> tree = base.tree();
        Optional<Failed> foreign = tree.isEmpty() ? Optional.empty() : Guards.ofBranch(tree.get(), branch);
        List<Queued> queue = new ArrayList<>();
        for (Folder folder : claimed) {
            if (foreign.isEmpty()) {
                admit(folder, queue);
            } else {
                bar(folder, foreign.get());
            }
        }
        queue.sort(Comparator.comparing(Queued::time));
        for (Queued queued : queue) {
            commit(queued.folder(), queued.commit());
        }
        admitted.forEach((folder, id) -> {
            if (!changed.containsKey(folder)) {
                folder.backlog().settle(true);
                folder.recorded(folder.seen()
                        .filter(seen -> seen.tree().equals(id))
                        .orElseGet(() -> new Folder.Seen(
                                id,
                                id.isEmpty()
                                        ? ""
                                        : base.lastCommitOf(folder.id().path()))));
            }
        });
        return commits;
    }

    private void admit(Folder folder, List<Queued> queue) throws GitException, IOException {
        String id = base.treeOf(folder.id().path());
        Optional<Attempt> attempt = folder.backlog().attempt();
        if (attempt.isPresent()) {
            // The folder's id settles most cases without fetching history.
            folder.backlog().settle(attempt.get().tree().equals(id) && base.includes(attempt.get()));
        }
        boolean tampered = folder.seen().filter(seen -> seen.tree().equals(id)).isEmpty();
        Optional<Tree> tree = base.tree().filter(_ -> tampered);
        Entitlement entitlement = folder.entitlement();
        // A restore must first see that there is no record, and nothing less than the whole truth replaces one.
        if (id.isEmpty()
                ? entitlement == Entitlement.RESTORING
                : entitlement == Entitlement.SUCCESSOR && !folder.truth().isWhole()) {
            if (!folder.isClosed()) {
                return;
            }
            entitlement = Entitlement.NEWCOMER;
        }
        Optional<Failed> taken =
                tree.isEmpty() ? Optional.empty() : Guards.ofFolder(tree.get(), folder.id(), entitlement);
        if (taken.isPresent()) {
            bar(folder, taken.get());
            return;
        }
        admitted.put(folder, id);
        Instant time = Instant.MIN;
        for (PendingCommit commit : folder.truth().seal(tampered)) {
            time = commit.time().isAfter(time) ? commit.time() : time;
            queue.add(new Queued(folder, commit, time));
        }
    }

    /** The history is dropped. Once the way is clear, the folder is written from the truth. */
    private static void bar(Folder folder, Failed why) {
        folder.backlog().discard();
        folder.barred(why);
    }

    private void commit(Folder folder, PendingCommit commit) throws GitException, IOException {
        String path = folder.id().path();
        List<Edit> edits =
                new ArrayList<>(TreeEdits.of(commit, path, head.tree().orElse(null)));
        if (edits.isEmpty()) {
            return;
        }
        if (head.commit().isEmpty()) {
            edits.add(Guards.marker());
        }
        // A server that checks signatures checks the committer too, so a corrected one must reach what is queued.
        Author committer =
                folder.isClosed() ? commit.committer() : folder.truth().committer();
        head.repository()
                .commit(
                        head.commit().orElse(null),
                        edits,
                        commit.author(),
                        committer,
                        commit.time(),
                        commit.message().text(path))
                .ifPresent(id -> {
                    head = new BranchTip(head.repository(), id);
                    changed.put(folder, id);
                    commits++;
                    if (commit.message().cause() == Cause.DEPLOY) {
                        deploys.put(folder, new Folder.Deploy(commit.message().source(), id));
                    }
                });
    }

    /** Short of success each backlog keeps the attempt, since even a push that seems refused may have arrived. */
    PushResult push(String owner) throws GitException, IOException {
        String id = head.commit().orElseThrow();

        for (Map.Entry<Folder, String> entry : changed.entrySet()) {
            Folder folder = entry.getKey();
            String tree = head.treeOf(folder.id().path());
            after.put(folder, new Folder.Seen(tree, entry.getValue()));
            folder.backlog().attempting(base.commit().orElse(""), id, tree, owner);
        }
        return head.repository().push(id);
    }

    /** The server took the push. */
    void confirm() {
        deploys.forEach(Folder::deployed);
        after.forEach((folder, seen) -> {
            folder.backlog().settle(true);
            folder.recorded(seen);
        });
    }

    BranchTip head() {
        return head;
    }

    @Override
    public void close() {
        claimed.forEach(folder -> folder.backlog().release());
    }
}
