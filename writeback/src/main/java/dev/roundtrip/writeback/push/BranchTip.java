package dev.roundtrip.writeback.push;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.git.Tree;
import dev.roundtrip.git.cache.BranchRepository;
import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.queue.PushAttempt;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The newest commit of the state branch. It has no commit if the branch does not exist. */
final class BranchTip {
    private static final Logger LOG = LoggerFactory.getLogger(BranchTip.class);
    private static final int RECENT = 100;
    private static final int FURTHEST = 2000;

    private final BranchRepository repository;
    private final @Nullable String commit;
    private final @Nullable Tree tree;
    private final Map<Integer, List<String>> ancestors = new HashMap<>();
    private @Nullable Map<String, String> lastCommits;

    BranchTip(BranchRepository repository, @Nullable String commit) {
        this.repository = repository;
        this.commit = commit;
        this.tree = commit == null ? null : repository.tree(commit);
    }

    BranchRepository repository() {
        return repository;
    }

    Optional<String> commit() {
        return Optional.ofNullable(commit);
    }

    @Nullable
    Tree tree() {
        return tree;
    }

    /** Returns the folder's tree id, or the empty string if the folder does not exist. */
    String treeOf(String folder) throws IOException {
        return tree == null ? "" : tree.find(folder).map(Tree.Entry::id).orElse("");
    }

    /** Whether a push that got no answer has arrived. */
    boolean includes(PushAttempt attempt) throws GitException {
        if (commit == null || commit.equals(attempt.base()) || commit.equals(attempt.head())) {
            return attempt.head().equals(commit);
        }
        List<String> recent = ancestors(commit, RECENT);
        if (recent.contains(attempt.head()) || recent.contains(attempt.base())) {
            return recent.contains(attempt.head());
        }
        return ancestors(commit, FURTHEST).contains(attempt.head());
    }

    private List<String> ancestors(String from, int count) throws GitException {
        List<String> ids = ancestors.get(count);
        if (ids == null) {
            ids = repository.history(from, "", count).stream()
                    .map(HistoryEntry::id)
                    .toList();
            ancestors.put(count, ids);
        }
        return ids;
    }

    /** Returns the last commit that changed a folder, or the tip if no recent commit did. */
    String lastCommitOf(String folder) {
        if (commit == null) {
            return "";
        }
        if (lastCommits == null) {
            lastCommits = new HashMap<>();
            try {
                for (HistoryEntry entry : repository.history(commit, "", RECENT)) {
                    for (String path : entry.paths()) {
                        lastCommits.putIfAbsent(FileNames.folderOf(path), entry.id());
                    }
                }
            } catch (GitException e) {
                LOG.debug("Cannot read the state branch's history: {}", e.getMessage());
            }
        }
        return lastCommits.getOrDefault(folder, commit);
    }
}
