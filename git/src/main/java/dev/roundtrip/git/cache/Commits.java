package dev.roundtrip.git.cache;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.Revision;
import java.io.IOException;
import java.time.Instant;
import java.util.function.Predicate;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.AndTreeFilter;
import org.eclipse.jgit.treewalk.filter.PathFilter;
import org.eclipse.jgit.treewalk.filter.TreeFilter;
import org.jspecify.annotations.Nullable;

/**
 * Reads commits one at a time. JGit's RevWalk keeps every commit in memory, and hides the parents of a commit that was
 * fetched shallowly, even if the repository has them.
 */
final class Commits {
    private Commits() {}

    /** Null if the repository lacks it. */
    static @Nullable RevCommit read(ObjectReader reader, ObjectId id) throws IOException {
        return reader.has(id, Constants.OBJ_COMMIT)
                ? RevCommit.parse(reader.open(id, Constants.OBJ_COMMIT).getCachedBytes())
                : null;
    }

    static Revision revision(RevCommit commit, String branch) {
        return new Revision(commit.name(), authorOf(commit), timeOf(commit), commit.getShortMessage(), branch);
    }

    static Author authorOf(RevCommit commit) {
        PersonIdent ident = commit.getAuthorIdent();
        return ident == null ? new Author("", "") : new Author(ident.getName(), ident.getEmailAddress());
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
            TreeFilter inFolder = folder.isEmpty() ? TreeFilter.ALL : PathFilter.create(folder);
            walk.setFilter(AndTreeFilter.create(inFolder, TreeFilter.ANY_DIFF));
            while (walk.next()) {
                if (test.test(walk.getPathString())) {
                    return true;
                }
            }
            return false;
        }
    }
}
