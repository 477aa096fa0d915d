package dev.roundtrip.git.cache;

import dev.roundtrip.git.remote.Advertisement;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;

/**
 * Chooses among tags of equal version, such as {@code 1.4.0+9} and {@code 1.4.0+10}: the newest commit wins, as in
 * Flux. It remembers the commits' times, so that the others are not downloaded again after the cache has dropped them.
 */
final class NewestTag {
    private static final long UNKNOWN = -1;

    private final Map<ObjectId, Long> times = new HashMap<>();
    private final Set<ObjectId> compared = new HashSet<>();

    /** The tags that must be downloaded before {@link #of} can choose. */
    List<Advertisement.Tip> undated(Repository local, List<Advertisement.Tip> tags) throws IOException {
        List<Advertisement.Tip> undated = new ArrayList<>();
        for (Advertisement.Tip tag : tags.size() > 1 ? tags : List.<Advertisement.Tip>of()) {
            if (time(local, tag.commit()) == UNKNOWN) {
                undated.add(tag);
            }
        }
        return undated;
    }

    /** The tag with the newest commit. In a tie, the first wins. */
    Advertisement.Tip of(Repository local, List<Advertisement.Tip> tags) throws IOException {
        Advertisement.Tip newest = tags.getFirst();
        for (Advertisement.Tip tag : tags.subList(1, tags.size())) {
            if (time(local, tag.commit()) > time(local, newest.commit())) {
                newest = tag;
            }
        }
        return newest;
    }

    /** Forgets the commits that have not been compared since the last call. */
    void trim() {
        times.keySet().retainAll(compared);
        compared.clear();
    }

    private long time(Repository local, ObjectId id) throws IOException {
        compared.add(id);
        if (!times.containsKey(id) && local.getObjectDatabase().has(id)) {
            try (RevWalk walk = new RevWalk(local)) {
                long time = walk.parseAny(id) instanceof RevCommit commit
                        ? Commits.timeOf(commit).getEpochSecond()
                        : 0;
                times.put(id, time);
            }
        }
        return times.getOrDefault(id, UNKNOWN);
    }
}
