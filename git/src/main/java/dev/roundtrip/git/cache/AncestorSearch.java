package dev.roundtrip.git.cache;

import dev.roundtrip.git.remote.RemoteClient;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;

/** Looks for a commit among another's ancestors in a shallow copy, and downloads only as much history as that takes. */
record AncestorSearch(Repository local, RemoteClient link) {
    private static final List<Integer> DEPTHS = List.of(32, 1024, Constants.INFINITE_DEPTH);

    private enum Finding {
        FOUND,
        ABSENT,
        /** Not found, but the copy lacks some of the history. */
        CUT_SHORT
    }

    /** @param ancestor a hash or its first digits, in lower case */
    boolean finds(String commitId, String ancestor) throws IOException {
        ObjectId commit = ObjectId.fromString(commitId);
        Finding finding = walk(commit, ancestor);
        for (int i = 0; finding == Finding.CUT_SHORT && i < DEPTHS.size(); i++) {
            link.fetchCommits(local, DEPTHS.get(i), List.of(commit));
            finding = walk(commit, ancestor);
        }
        return finding == Finding.FOUND;
    }

    private Finding walk(ObjectId start, String ancestor) throws IOException {
        Set<ObjectId> boundary = local.getObjectDatabase().getShallowCommits();
        boolean cutShort = false;
        try (RevWalk walk = new RevWalk(local)) {
            walk.setRetainBody(false);
            walk.markStart(walk.parseCommit(start));
            for (RevCommit commit : walk) {
                if (commit.name().startsWith(ancestor)) {
                    return Finding.FOUND;
                }
                cutShort |= boundary.contains(commit);
            }
        }
        return cutShort ? Finding.CUT_SHORT : Finding.ABSENT;
    }
}
