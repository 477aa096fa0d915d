package dev.roundtrip.git.cache;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.Causes;
import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.git.remote.Advertisement;
import dev.roundtrip.git.remote.RemoteClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevCommit;

/**
 * Walks a branch back along first parents, and downloads its history a page at a time. No page comes near the limits on
 * one download, and what has been walked is dropped once the cache is large, so a branch may have any length.
 */
final class HistoryWalk {
    private static final int FIRST_PAGE = 128;
    private static final int LARGEST_PAGE = 8192;

    /** The cache's indexes are held in memory, so it may have only this many full downloads. */
    private static final int DOWNLOADS_KEPT = 2;

    /** How often a branch that is growing may outrun a download that counts from its tip. */
    private static final int TRIES = 4;

    private final CacheStore store;
    private final RemoteClient link;
    private final String branch;
    private final boolean disposable;
    private boolean byHash;
    private boolean servedHash;
    private int page = FIRST_PAGE;
    private int largestPage = LARGEST_PAGE;
    private int walked;

    /** @param disposable whether the cache may be emptied, which it must not be while it holds unpushed commits */
    HistoryWalk(CacheStore store, RemoteClient link, String branch, boolean disposable) {
        this.store = store;
        this.link = link;
        this.branch = branch;
        this.disposable = disposable;
        this.byHash = link.supportsFetchByHash();
    }

    /** Shows the visitor each commit that changed the folder, newest first, for as long as it returns true. */
    void walk(ObjectId tip, String folder, Predicate<HistoryEntry> visitor) throws IOException {
        require(tip);
        for (Optional<ObjectId> edge = walkCached(tip, folder, visitor);
                edge.isPresent();
                edge = walkCached(edge.get(), folder, visitor)) {
            fetchBelow(edge.get());
        }
    }

    /** Fetches a commit again that an earlier walk has dropped. */
    void require(ObjectId commit) throws IOException {
        if (!store.openOrRebuild().getObjectDatabase().has(commit)) {
            if (!byHash) {
                throw new NotFetchedException("commit " + commit.name() + " is missing");
            }
            link.fetch(store.openOrRebuild(), prefixes(), 1, _ -> List.of(commit));
        }
    }

    /** Returns the commit whose parent is not in the cache, or empty if the walk is over. */
    private Optional<ObjectId> walkCached(ObjectId from, String folder, Predicate<HistoryEntry> visitor)
            throws IOException {
        try (ObjectReader reader = store.openOrRebuild().newObjectReader()) {
            for (RevCommit commit = Commits.read(reader, from); commit != null; walked++) {
                boolean root = commit.getParentCount() == 0;
                RevCommit parent = root ? null : Commits.read(reader, commit.getParent(0));
                if (!root && parent == null) {
                    return Optional.of(commit.copy());
                }
                List<String> paths = new ArrayList<>();
                Commits.anyChanged(reader, parent, commit, folder, path -> !paths.add(path));
                if (!paths.isEmpty() && !visitor.test(entry(commit, paths))) {
                    break;
                }
                commit = parent;
            }
        }
        return Optional.empty();
    }

    private static HistoryEntry entry(RevCommit commit, List<String> paths) {
        return new HistoryEntry(
                commit.name(),
                commit.getParentCount() == 0
                        ? Optional.empty()
                        : Optional.of(commit.getParent(0).name()),
                Author.of(commit.getAuthorIdent()),
                Commits.timeOf(commit),
                commit.getFullMessage(),
                paths);
    }

    private void fetchBelow(ObjectId edge) throws IOException {
        while (true) {
            try {
                fetchPage(edge);
                page = Math.min(largestPage, page * 4);
                return;
            } catch (IOException e) {
                if (Causes.has(e, ExplainedException.TooLarge.class) && page > 1) {
                    page = Math.max(1, page / 4);
                    largestPage = page;
                } else if (byHash && !servedHash) {
                    // Some servers serve only the tips of their refs, and they word that in many ways.
                    byHash = false;
                } else {
                    throw e;
                }
            }
        }
    }

    private void fetchPage(ObjectId edge) throws IOException {
        if (byHash && link.supportsShallowFetch()) {
            // Only a server that has served a hash can be asked again for what is dropped.
            if (disposable && servedHash && isFull()) {
                store.markDamaged();
            }
            link.fetch(store.openOrRebuild(), prefixes(), page + 1, _ -> List.of(edge));
            if (hasParentOf(edge)) {
                servedHash = true;
                return;
            }
        }
        for (int attempt = 1; attempt <= TRIES; attempt++) {
            link.fetch(
                    store.openOrRebuild(),
                    prefixes(),
                    walked + 1 + attempt * page,
                    offered -> offered.branch(branch).stream()
                            .map(Advertisement.Tip::id)
                            .toList());
            if (hasParentOf(edge)) {
                return;
            }
        }
        throw new ExplainedException("The branch " + branch + " of "
                + link.address().display() + " was rewritten while its history was read. Try again.");
    }

    private boolean isFull() throws IOException {
        return store.openOrRebuild().getObjectDatabase().getApproximateObjectCount()
                > (long) DOWNLOADS_KEPT * store.limits().objects();
    }

    private boolean hasParentOf(ObjectId edge) throws IOException {
        FileRepository local = store.openOrRebuild();
        try (ObjectReader reader = local.newObjectReader()) {
            RevCommit commit = Commits.read(reader, edge);
            return commit != null && reader.has(commit.getParent(0));
        }
    }

    private List<String> prefixes() {
        return List.of(Constants.R_HEADS + branch);
    }
}
