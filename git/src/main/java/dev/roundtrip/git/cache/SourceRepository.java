package dev.roundtrip.git.cache;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.InputChanges;
import dev.roundtrip.git.Ref;
import dev.roundtrip.git.Resolution;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.Tree;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.remote.RemoteAddress;
import dev.roundtrip.git.remote.RemoteClient;
import dev.roundtrip.git.signing.SignedObject;
import dev.roundtrip.git.signing.TrustedKeys;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;

/** The local copy of a repository that is deployed from. Fetches take turns, and trees can be read meanwhile. */
public final class SourceRepository {
    /** A ref for each commit handed out keeps it, and tells the server what need not be sent again. */
    private static final String KEPT = "refs/kept/";

    private static final int MOST_PACKS = 20;

    /** How many commits are fetched, in turn, until it is known who changed a render's files. */
    private static final List<Integer> DEPTHS = List.of(8, 128, 1024, 10_000);

    /** With no earlier deploy to stop at, a search for the files' last author ends sooner. */
    private static final int DEEPEST_WITH_NO_BASE = 1024;

    private final Remote remote;
    private final CacheStore store;
    private final RemoteClient link;
    private final SubmoduleTree.Finder submodules;
    private final Set<String> usedSinceCompaction = ConcurrentHashMap.newKeySet();
    private final Set<ObjectId> searched = new HashSet<>();
    private final Map<Ref, SourceFetch.AnnotatedTag> tags = new HashMap<>();
    private final NewestTag newest = new NewestTag();

    SourceRepository(Remote remote, CacheStore store, RemoteClient link, SubmoduleTree.Finder submodules) {
        this.remote = remote;
        this.store = store;
        this.link = link;
        this.submodules = submodules;
    }

    /**
     * Resolves all the refs in one fetch. If none has moved, the server only lists its refs.
     *
     * @throws GitException if the repository as a whole cannot be read
     */
    public synchronized Map<Ref, Resolution> fetch(Set<Ref> refs) throws GitException {
        return store.fetch(link, local -> {
            if (local.getObjectDatabase().getPacks().size() >= MOST_PACKS) {
                compact(local);
            }
            if (local.getObjectDatabase().getPacks().isEmpty()) {
                searched.clear();
            }
            try {
                return fetch(local, refs);
            } catch (ExplainedException.TooLarge e) {
                if (refs.size() == 1) {
                    throw e;
                }
                return fetchSingly(local, refs);
            }
        });
    }

    private Map<Ref, Resolution> fetch(FileRepository local, Set<Ref> refs) throws IOException {
        Map<Ref, Resolution> resolutions = new SourceFetch(local, link, refs, searched, tags, newest).run();
        for (Resolution resolution : resolutions.values()) {
            if (resolution instanceof Resolution.Found(Revision revision)) {
                usedSinceCompaction.add(revision.id());
                if (local.exactRef(KEPT + revision.id()) == null) {
                    CacheStore.setRef(local, KEPT + revision.id(), ObjectId.fromString(revision.id()));
                }
            }
        }
        return resolutions;
    }

    /** A branch that is past a limit must not hold up those who follow another. */
    private Map<Ref, Resolution> fetchSingly(FileRepository local, Set<Ref> refs) throws IOException {
        Map<Ref, Resolution> resolutions = new HashMap<>();
        for (Ref ref : refs) {
            try {
                resolutions.putAll(fetch(local, Set.of(ref)));
            } catch (ExplainedException.TooLarge e) {
                resolutions.put(ref, new Resolution.Failed(e.getMessage()));
            }
        }
        return resolutions;
    }

    /**
     * Throws unless the commit that {@link #fetch} found for a ref is signed by one of the signers, or the ref means a
     * tag that is. Older commits do not matter: a signature covers all of a commit's files.
     */
    public synchronized void verify(Ref ref, Revision revision, TrustedKeys signers) throws GitException {
        signers.requireKeys();
        SourceFetch.AnnotatedTag tag = tags.get(ref);
        Optional<String> fault;
        try {
            fault = store.read(local -> {
                byte[] commit = local.open(ObjectId.fromString(revision.id()), Constants.OBJ_COMMIT)
                        .getCachedBytes();
                Optional<String> own = signers.findProblem(local, SignedObject.ofCommit(commit));
                if (own.isEmpty() || tag == null || !tag.commit().equals(revision.id())) {
                    return own;
                }
                return signers.findProblem(local, tag.signed())
                        .map(theirs -> own.get() + ", and its tag " + RemoteAddress.oneLine(tag.name()) + " " + theirs);
            });
        } catch (IOException e) {
            throw new GitException(String.valueOf(e.getMessage()), e);
        }
        if (fault.isPresent()) {
            throw new GitException("Commit " + Revision.shortId(revision.id()) + " " + fault.get()
                    + ", so it is not deployed. Push a commit that is signed with a key in the Secret of"
                    + " source.verify, or add the signer's key there.");
        }
    }

    /**
     * The files of a commit that {@link #fetch} found, with its submodules. One that goes unused for some dozens of
     * newer commits leaves the cache; reading it then fails until it is fetched as a {@link Ref.Commit}.
     */
    public Tree tree(String commitId) {
        return new SubmoduleTree(ownFiles(commitId), remote, submodules);
    }

    /**
     * Who changed a render's files up to a commit that {@link #fetch} found. The server is asked only if commits in between
     * are missing. If it cannot give them, this goes by those that are there.
     *
     * @param since the commit that was deployed before, or empty to find only the newest change
     * @param isInput is given the path of a file, link or submodule that a commit added, changed or deleted
     */
    public InputChanges inputChanges(String commitId, Optional<String> since, Predicate<String> isInput)
            throws IOException {
        ObjectId tip = ObjectId.fromString(commitId);
        Optional<ObjectId> base = since.filter(ObjectId::isId).map(ObjectId::fromString);
        Iterator<Integer> depths = DEPTHS.stream()
                .filter(depth -> base.isPresent() || depth <= DEEPEST_WITH_NO_BASE)
                .iterator();
        while (true) {
            InputWalk.Result result = store.read(local -> {
                try (ObjectReader reader = local.newObjectReader()) {
                    return new InputWalk(reader, base.orElse(null), isInput).from(tip);
                }
            });
            if (!result.lacksHistory() || !depths.hasNext() || !deepen(tip, base, depths.next())) {
                return result.changes();
            }
        }
    }

    /** The base's own history tells where the branches forked. After a force-push the server may no longer serve that. */
    private synchronized boolean deepen(ObjectId tip, Optional<ObjectId> base, int depth) {
        if (!link.supportsShallowFetch()) {
            return false;
        }
        try {
            List<ObjectId> commits =
                    Stream.concat(Stream.of(tip), base.stream()).toList();
            link.fetchCommits(store.openOrRebuild(), depth, commits);
            return true;
        } catch (IOException e) {
            return base.isPresent()
                    && !link.fetchFailures().isConnectionFailure(e)
                    && deepen(tip, Optional.empty(), depth);
        }
    }

    synchronized boolean descends(String commitId, String ancestor) throws GitException {
        return fetchCommit(commitId)
                && store.fetch(link, local -> new AncestorSearch(local, link).finds(commitId, ancestor));
    }

    /** False if the server does not have it. */
    private boolean fetchCommit(String commitId) throws GitException {
        Ref commit = new Ref.Commit(commitId);
        return fetch(Set.of(commit)).get(commit) instanceof Resolution.Found;
    }

    /** Whether reading a commit has to wait for another fetch, because the cache has lost it or was found damaged. */
    public boolean needsFetch(String commitId) {
        try {
            return store.isMarkedDamaged()
                    || !store.read(local -> local.getObjectDatabase().has(ObjectId.fromString(commitId)));
        } catch (IOException _) {
            return true;
        }
    }

    /** The files of the commit that a submodule points to. The server is asked only if the cache lacks it. */
    synchronized Tree submoduleFiles(String commitId) throws GitException {
        boolean cached = store.fetch(link, local -> local.exactRef(KEPT + commitId) != null) && !needsFetch(commitId);
        if (!cached && !fetchCommit(commitId)) {
            throw new GitException(
                    remote + " has no commit " + commitId + ". Push it, or point the submodule at another.");
        }
        return ownFiles(commitId);
    }

    private Tree ownFiles(String commitId) {
        usedSinceCompaction.add(commitId);
        return new CommitTree(store, commitId);
    }

    private void compact(FileRepository local) throws IOException {
        for (org.eclipse.jgit.lib.Ref kept : local.getRefDatabase().getRefsByPrefix(KEPT)) {
            if (!usedSinceCompaction.remove(kept.getName().substring(KEPT.length()))) {
                CacheStore.setRef(local, kept.getName(), null);
            }
        }
        searched.clear();
        store.compact();
    }

    CacheStore store() {
        return store;
    }
}
