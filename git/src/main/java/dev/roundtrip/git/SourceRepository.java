package dev.roundtrip.git;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.ObjectId;

/** The local copy of a repository that is deployed from. Fetches take turns, and trees can be read meanwhile. */
public final class SourceRepository {
    /** A ref for each commit handed out keeps it, and tells the server what need not be sent again. */
    private static final String KEPT = "refs/kept/";

    private static final int MOST_PACKS = 20;

    private final Store store;
    private final Link link;
    private final Set<String> usedSinceCompaction = ConcurrentHashMap.newKeySet();
    private final Set<ObjectId> searched = new HashSet<>();

    SourceRepository(Store store, Link link) {
        this.store = store;
        this.link = link;
    }

    /**
     * Resolves all the refs in one fetch. If none has moved, the server only lists its refs.
     *
     * @throws GitException if the repository as a whole cannot be read
     */
    public synchronized Map<Ref, Resolution> fetch(Set<Ref> refs) throws GitException {
        return Recovery.fetching(store, link, local -> {
            if (local.getObjectDatabase().getPacks().size() >= MOST_PACKS) {
                compact(local);
            }
            if (local.getObjectDatabase().getPacks().isEmpty()) {
                searched.clear();
            }
            Map<Ref, Resolution> resolutions = new SourceFetch(local, link, refs, searched).run();
            for (Resolution resolution : resolutions.values()) {
                if (resolution instanceof Resolution.Found(Revision revision)) {
                    usedSinceCompaction.add(revision.id());
                    if (local.exactRef(KEPT + revision.id()) == null) {
                        Store.setRef(local, KEPT + revision.id(), ObjectId.fromString(revision.id()));
                    }
                }
            }
            return resolutions;
        });
    }

    /**
     * The files of a commit that {@link #fetch} found. One that goes unused for some dozens of newer commits leaves the
     * cache; reading it then fails until it is fetched as a {@link Ref.Commit}.
     */
    public Tree tree(String commitId) {
        usedSinceCompaction.add(commitId);
        return new CommitTree(store, commitId);
    }

    private void compact(FileRepository local) throws IOException {
        for (org.eclipse.jgit.lib.Ref kept : local.getRefDatabase().getRefsByPrefix(KEPT)) {
            if (!usedSinceCompaction.remove(kept.getName().substring(KEPT.length()))) {
                Store.setRef(local, kept.getName(), null);
            }
        }
        searched.clear();
        store.compact();
    }

    void close() {
        store.close();
    }
}
