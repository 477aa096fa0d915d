package dev.roundtrip.git.cache;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.FileEdit;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.Tree;
import dev.roundtrip.git.remote.Advertisement;
import dev.roundtrip.git.remote.RemoteClient;
import dev.roundtrip.git.remote.RemoteFailures;
import dev.roundtrip.git.signing.SshKey;
import dev.roundtrip.git.signing.SshSignatures;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.CommitBuilder;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.transport.RemoteRefUpdate;
import org.jspecify.annotations.Nullable;

/**
 * The local copy of one branch, for its single writer. It is a cache: when it is found wiped or damaged a call fails,
 * commits that were not pushed are lost, and {@link #fetchTip} starts afresh.
 */
public final class BranchRepository {
    /** Where the server's branch was last seen. */
    private static final String REMOTE = "refs/tips/remote";
    /** The newest commit made here. */
    private static final String LOCAL = "refs/tips/local";

    private static final int COMMITS_KEPT = 256;
    private static final int EDITS_WORTH_A_PACK = 32;

    private final CacheStore store;
    private final RemoteClient link;
    private final String branch;
    private final Optional<SshKey> signer;

    BranchRepository(CacheStore store, RemoteClient link, String branch, Optional<SshKey> signer) {
        this.signer = signer;
        this.store = store;
        this.link = link;
        this.branch = branch;
    }

    /** The server's newest commit, fetched without its history; empty if the branch does not exist. */
    public synchronized Optional<String> fetchTip() throws GitException {
        return store.fetch(link, local -> {
            Optional<ObjectId> tip = tipOf(link.fetch(local, prefixes(), 1, offered -> {
                Optional<ObjectId> id = tipOf(offered);
                return id.isEmpty() || local.getObjectDatabase().has(id.get()) ? List.of() : List.of(id.get());
            }));
            CacheStore.setRef(local, REMOTE, tip.orElse(null));
            return tip.map(ObjectId::name);
        });
    }

    /** As {@link #fetchTip}, for a {@link #walk}: no length of the history is too much. */
    public Optional<String> fetchTipToWalk() throws GitException {
        link.allowFullHistory();
        return fetchTip();
    }

    /** The files of a commit that was fetched or made here. */
    public Tree tree(String commitId) {
        return new CommitTree(store, commitId);
    }

    /** The {@link Tree.Entry#id} that a file with this content has. */
    public static String blobId(byte[] content) {
        try (ObjectInserter.Formatter formatter = new ObjectInserter.Formatter()) {
            return formatter.idFor(Constants.OBJ_BLOB, content).name();
        }
    }

    /**
     * Makes a local commit by applying the edits in order, signed if the credentials have a key for that.
     *
     * @param parent null for the first commit of the branch
     * @return its id, or empty if the edits change nothing
     */
    public synchronized Optional<String> commit(
            @Nullable String parent,
            List<? extends FileEdit> edits,
            Author author,
            Author committer,
            Instant time,
            String message)
            throws GitException {
        return commit(parent, edits, author, committer, time, message, false);
    }

    /** Makes a local commit that changes no file. */
    public synchronized String emptyCommit(String parent, Author author, Author committer, Instant time, String message)
            throws GitException {
        return commit(parent, List.of(), author, committer, time, message, true).orElseThrow();
    }

    private Optional<String> commit(
            @Nullable String parent,
            List<? extends FileEdit> edits,
            Author author,
            Author committer,
            Instant time,
            String message,
            boolean evenIfEmpty)
            throws GitException {
        try {
            FileRepository local = store.openOrRebuild();
            try (RevWalk walk = new RevWalk(local);
                    ObjectInserter inserter = edits.size() >= EDITS_WORTH_A_PACK
                            ? local.getObjectDatabase().newPackInserter()
                            : local.newObjectInserter()) {
                ObjectId before = parent == null
                        ? null
                        : walk.parseCommit(ObjectId.fromString(parent)).getTree();
                TreeEditor editor = new TreeEditor(walk.getObjectReader(), inserter, before);
                for (FileEdit edit : edits) {
                    editor.apply(edit);
                }
                ObjectId after = editor.write();
                if (!evenIfEmpty && after.equals(before == null ? TreeEditor.EMPTY : before)) {
                    return Optional.empty();
                }
                CommitBuilder commit = new CommitBuilder();
                commit.setTreeId(after);
                commit.setParentIds(parent == null ? List.of() : List.of(ObjectId.fromString(parent)));
                commit.setAuthor(author.at(time));
                commit.setCommitter(committer.at(time));
                // Servers refuse a commit with a NUL in it.
                commit.setMessage(message.replace('\0', ' '));
                if (signer.isPresent()) {
                    commit.setGpgSignature(SshSignatures.sign(signer.get(), commit.build()));
                }
                ObjectId id = inserter.insert(commit);
                inserter.flush();
                CacheStore.setRef(local, LOCAL, id);
                return Optional.of(id.name());
            }
        } catch (ExplainedException e) {
            throw new GitException(e.getMessage());
        } catch (IOException e) {
            throw store.failure(e);
        } catch (RuntimeException e) {
            requireIntact(e);
            throw e;
        }
    }

    /**
     * Moves the server's branch forward to a commit, never by force. A branch that was rewound or deleted since it was
     * last seen is {@link PushResult.Behind} too, so that history which someone removed does not come back.
     *
     * @throws GitException if the server is out of reach, or the credentials may not push
     */
    public PushResult push(String commitId) throws GitException {
        return push(commitId, UnaryOperator.identity());
    }

    /** @param censor is given whatever the server said, before that goes into an exception */
    public synchronized PushResult push(String commitId, UnaryOperator<String> censor) throws GitException {
        ObjectId id = ObjectId.fromString(commitId);
        FileRepository local = holding(id);
        try {
            org.eclipse.jgit.lib.Ref seen = local.exactRef(REMOTE);
            RemoteRefUpdate update = new RemoteRefUpdate(
                    local,
                    commitId,
                    id,
                    Constants.R_HEADS + branch,
                    false,
                    null,
                    seen == null ? null : seen.getObjectId());
            org.eclipse.jgit.transport.PushResult answer = link.push(local, update);
            return switch (update.getStatus()) {
                case OK, UP_TO_DATE -> {
                    CacheStore.setRef(local, REMOTE, id);
                    yield new PushResult.Pushed();
                }
                case REJECTED_NONFASTFORWARD -> {
                    // JGit says the same when a commit is missing here, and no fetch would bring that back.
                    requireIntact(new IOException("a commit is missing"));
                    yield new PushResult.Behind();
                }
                case REJECTED_REMOTE_CHANGED -> new PushResult.Behind();
                default -> rejection(local, update, answer);
            };
        } catch (IOException e) {
            Optional<String> words = RemoteFailures.ofPack(e);
            if (words.isPresent() && store.isIntact()) {
                return new PushResult.Refused(link.address().quote(words.get()));
            }
            throw explain(e, new RemoteFailures(link.address(), true, censor));
        } catch (RuntimeException e) {
            requireIntact(e);
            throw e;
        }
    }

    /** Servers word a lost race in many ways, so it is told by whether the branch moved during the push. */
    private PushResult rejection(Repository local, RemoteRefUpdate update, org.eclipse.jgit.transport.PushResult answer)
            throws IOException {
        Optional<ObjectId> before = Optional.ofNullable(answer.getAdvertisedRef(update.getRemoteName()))
                .map(org.eclipse.jgit.lib.Ref::getObjectId);
        if (!tipOf(link.fetch(local, prefixes(), 1, _ -> List.of())).equals(before)) {
            return new PushResult.Behind();
        }
        String status = update.getMessage() == null ? "the server gave no reason" : update.getMessage();
        // Gitea and GitLab frame a hook's words with lines that say nothing.
        String words = answer.getMessages().replaceAll("(?m)^(error:|[-=*]{4,}$)", "");
        return new PushResult.Refused(link.address().quote(words.isBlank() ? status : status + ": " + words));
    }

    /**
     * The newest commits up to {@code tip} that changed a folder or file, fetching as much history as that takes.
     *
     * @param path the empty string for the whole branch
     */
    public synchronized List<HistoryEntry> history(String tip, String path, int limit) throws GitException {
        holding(ObjectId.fromString(tip));
        List<HistoryEntry> entries = new ArrayList<>();
        reading(
                false,
                history -> history.walk(
                        ObjectId.fromString(tip), path, entry -> entries.add(entry) && entries.size() < limit));
        return List.copyOf(entries);
    }

    /**
     * Shows the visitor each commit that changed a folder, from {@code tip} back, for as long as it returns true. This is
     * only for a copy that nobody writes to, since a long walk empties the cache.
     */
    public synchronized void walk(String tip, String path, Predicate<HistoryEntry> visitor) throws GitException {
        reading(true, history -> history.walk(ObjectId.fromString(tip), path, visitor));
    }

    /** A file of a commit that {@link #walk} has shown, or of that commit's parent. Empty if there is no such file. */
    public synchronized Optional<byte[]> file(String commitId, String path) throws IOException, GitException {
        reading(true, history -> history.require(ObjectId.fromString(commitId)));
        Tree tree = tree(commitId);
        Optional<Tree.Entry> file = tree.find(path).filter(entry -> entry.type() == Tree.Type.FILE);
        return file.isEmpty() ? Optional.empty() : Optional.of(tree.read(file.get()));
    }

    private interface Reading {
        void from(HistoryWalk history) throws IOException;
    }

    private void reading(boolean disposable, Reading reading) throws GitException {
        try {
            reading.from(new HistoryWalk(store, link, branch, disposable));
        } catch (IOException e) {
            throw explain(e, link.fetchFailures());
        } catch (RuntimeException e) {
            requireIntact(e);
            throw e;
        }
    }

    /** Frees the space of all but the server's tip and the newest commit made here, with their recent ancestors. */
    public synchronized void compact() throws GitException {
        try {
            if (link.supportsShallowFetch()) {
                cutHistory(store.openOrRebuild());
            }
            store.compact();
        } catch (IOException | RuntimeException e) {
            throw store.failure(e);
        }
    }

    /** {@link #history} fetches again what it needs of the rest. */
    private static void cutHistory(FileRepository local) throws IOException {
        org.eclipse.jgit.lib.Ref tip = local.exactRef(REMOTE);
        if (tip == null) {
            return;
        }
        try (RevWalk walk = new RevWalk(local)) {
            RevCommit oldest = walk.parseCommit(tip.getObjectId());
            for (int kept = 1; kept < COMMITS_KEPT && oldest.getParentCount() > 0; kept++) {
                oldest = walk.parseCommit(oldest.getParent(0));
            }
            if (oldest.getParentCount() > 0) {
                Set<ObjectId> shallow = new HashSet<>(local.getObjectDatabase().getShallowCommits());
                shallow.add(oldest.copy());
                local.getObjectDatabase().setShallowCommits(shallow);
            }
        }
    }

    private FileRepository holding(ObjectId commit) throws GitException {
        try {
            FileRepository local = store.openOrRebuild();
            if (!local.getObjectDatabase().has(commit)) {
                throw new NotFetchedException("commit " + commit.name() + " is missing");
            }
            return local;
        } catch (IOException | RuntimeException e) {
            throw store.failure(e);
        }
    }

    private void requireIntact(Exception symptom) throws GitException {
        if (!store.isIntact()) {
            throw store.failure(symptom);
        }
    }

    private GitException explain(IOException failure, RemoteFailures failures) {
        boolean remote = failures.isConnectionFailure(failure) || store.isIntact();
        return remote ? failures.explain(failure) : store.failure(failure);
    }

    private List<String> prefixes() {
        return List.of(Constants.R_HEADS + branch);
    }

    private Optional<ObjectId> tipOf(Advertisement offered) {
        return offered.branch(branch).map(Advertisement.Tip::id);
    }

    CacheStore store() {
        return store;
    }
}
