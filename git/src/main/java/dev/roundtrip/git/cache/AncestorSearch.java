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

/** Searches a commit's ancestors in a shallow repository, and fetches only as much history as that needs. */
record AncestorSearch(Repository local, RemoteClient client) {
    private static final List<Integer> DEPTHS = List.of(32, 1024, Constants.INFINITE_DEPTH);

    private enum Result {
        FOUND,
        ABSENT,
        /** Not found, but part of the history has not been fetched. */
        INCOMPLETE
    }

    /** @param ancestor a hash or its first digits, in lower case */
    boolean finds(String commitId, String ancestor) throws IOException {
        ObjectId commit = ObjectId.fromString(commitId);
        Result result = walk(commit, ancestor);
        for (int i = 0; result == Result.INCOMPLETE && i < DEPTHS.size(); i++) {
            client.fetchCommits(local, DEPTHS.get(i), List.of(commit));
            result = walk(commit, ancestor);
        }
        return result == Result.FOUND;
    }

    private Result walk(ObjectId start, String ancestor) throws IOException {
        Set<ObjectId> boundary = local.getObjectDatabase().getShallowCommits();
        boolean incomplete = false;
        try (RevWalk walk = new RevWalk(local)) {
            walk.setRetainBody(false);
            walk.markStart(walk.parseCommit(start));
            for (RevCommit commit : walk) {
                if (commit.name().startsWith(ancestor)) {
                    return Result.FOUND;
                }
                incomplete |= boundary.contains(commit);
            }
        }
        return incomplete ? Result.INCOMPLETE : Result.ABSENT;
    }
}
