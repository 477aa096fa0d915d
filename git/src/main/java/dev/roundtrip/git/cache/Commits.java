package dev.roundtrip.git.cache;

import java.io.IOException;
import java.time.Instant;
import java.util.function.Predicate;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.AndTreeFilter;
import org.eclipse.jgit.treewalk.filter.PathFilter;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import org.jspecify.annotations.Nullable;

/**
 * Reads single commits. JGit's own walk keeps every commit that it has met, and hides the parents of one that was
 * fetched without its history, even where the repository has them.
 */
final class Commits {
    private Commits() {}

    /** Null if the repository lacks it. */
    static @Nullable RevCommit read(ObjectReader reader, ObjectId id) throws IOException {
        return reader.has(id, Constants.OBJ_COMMIT)
                ? RevCommit.parse(reader.open(id, Constants.OBJ_COMMIT).getCachedBytes())
                : null;
    }

    static Instant timeOf(RevCommit commit) {
        return Instant.ofEpochSecond(Integer.toUnsignedLong(commit.getCommitTime()));
    }

    /**
     * Whether a file, link or submodule that differs between two commits passes the test. It stops at the first.
     *
     * @param before null for no files at all
     * @param folder the empty string for all paths
     */
    static boolean anyChanged(
            ObjectReader reader, @Nullable RevCommit before, RevCommit after, String folder, Predicate<String> test)
            throws IOException {
        try (TreeWalk walk = new TreeWalk(reader)) {
            if (before == null) {
                walk.addTree(new EmptyTreeIterator());
            } else {
                walk.addTree(before.getTree());
            }
            walk.addTree(after.getTree());
            walk.setRecursive(true);
            walk.setFilter(
                    folder.isEmpty()
                            ? TreeFilter.ANY_DIFF
                            : AndTreeFilter.create(PathFilter.create(folder), TreeFilter.ANY_DIFF));
            while (walk.next()) {
                if (test.test(walk.getPathString())) {
                    return true;
                }
            }
            return false;
        }
    }
}
