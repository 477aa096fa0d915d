package dev.roundtrip.git;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.treewalk.EmptyTreeIterator;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.AndTreeFilter;
import org.eclipse.jgit.treewalk.filter.PathFilter;
import org.eclipse.jgit.treewalk.filter.TreeFilter;

/**
 * The commits that changed a folder, newest first, along first parents.
 *
 * @param cutShort whether the walk ended where the fetched history does
 * @param depth how many commits it met
 */
record History(List<HistoryEntry> entries, boolean cutShort, int depth) {
    static History read(Repository local, ObjectId tip, String folder, int limit) throws IOException {
        Set<ObjectId> shallow = local.getObjectDatabase().getShallowCommits();
        List<HistoryEntry> entries = new ArrayList<>();
        int depth = 0;
        try (RevWalk walk = new RevWalk(local)) {
            RevCommit commit = walk.parseCommit(tip);
            while (entries.size() < limit) {
                depth++;
                if (shallow.contains(commit)) {
                    return new History(entries, true, depth);
                }
                List<String> paths = changedPaths(walk, commit, folder);
                if (!paths.isEmpty()) {
                    Instant time = Instant.ofEpochSecond(Integer.toUnsignedLong(commit.getCommitTime()));
                    entries.add(new HistoryEntry(
                            commit.name(),
                            Stream.of(commit.getParents()).findFirst().map(RevCommit::name),
                            Author.of(commit.getAuthorIdent()),
                            time,
                            commit.getFullMessage(),
                            paths));
                }
                if (commit.getParentCount() == 0) {
                    break;
                }
                commit = walk.parseCommit(commit.getParent(0));
            }
        }
        return new History(entries, false, depth);
    }

    private static List<String> changedPaths(RevWalk commits, RevCommit commit, String folder) throws IOException {
        try (TreeWalk walk = new TreeWalk(commits.getObjectReader())) {
            if (commit.getParentCount() == 0) {
                walk.addTree(new EmptyTreeIterator());
            } else {
                walk.addTree(commits.parseCommit(commit.getParent(0)).getTree());
            }
            walk.addTree(commit.getTree());
            walk.setRecursive(true);
            walk.setFilter(
                    folder.isEmpty()
                            ? TreeFilter.ANY_DIFF
                            : AndTreeFilter.create(PathFilter.create(folder), TreeFilter.ANY_DIFF));
            List<String> paths = new ArrayList<>();
            while (walk.next()) {
                paths.add(walk.getPathString());
            }
            return paths;
        }
    }
}
