package dev.roundtrip.git;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.internal.storage.dfs.DfsRepositoryDescription;
import org.eclipse.jgit.internal.storage.dfs.InMemoryRepository;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.util.FS;

/** The bare repositories in a data folder. Nothing fetched with one set of credentials is shared with another. */
public final class Repositories implements AutoCloseable {
    private record BranchKey(Remote remote, String branch) {}

    private final Path dataDir;
    private final boolean allowFileUrls;
    private final Duration timeout;
    private final Map<Remote, SourceRepository> sources = new HashMap<>();
    private final Map<BranchKey, BranchRepository> branches = new HashMap<>();

    public Repositories(Path dataDir, boolean allowFileUrls) {
        this(dataDir, allowFileUrls, Duration.ofSeconds(30));
    }

    /** @param timeout how long a server may stay silent, in whole seconds */
    public Repositories(Path dataDir, boolean allowFileUrls, Duration timeout) {
        IsolatedSystem.install();
        this.dataDir = dataDir.toAbsolutePath();
        this.allowFileUrls = allowFileUrls;
        this.timeout = timeout;
    }

    /**
     * The one instance for this URL and these credentials. Touches neither disk nor network.
     *
     * @throws GitException if the URL or the credentials are malformed or not allowed
     */
    public synchronized SourceRepository source(Remote remote) throws GitException {
        SourceRepository source = sources.get(remote);
        if (source == null) {
            source = new SourceRepository(store("sources", remote, ""), link(remote));
            sources.put(remote, source);
        }
        return source;
    }

    /** As {@link #source}, for a branch to write to. */
    public synchronized BranchRepository branch(Remote remote, String branch) throws GitException {
        if (!Repository.isValidRefName(Constants.R_HEADS + branch) || branch.equals(Constants.HEAD)) {
            throw new GitException(
                    "\"" + branch + "\" is not a valid branch name. Use one such as state or state/prod.");
        }
        BranchKey key = new BranchKey(remote, branch);
        BranchRepository repository = branches.get(key);
        if (repository == null) {
            repository = new BranchRepository(store("branches", remote, branch), link(remote), branch);
            branches.put(key, repository);
        }
        return repository;
    }

    /** Fetches a ref and says what it means, or throws why it cannot be read. */
    public Revision checkRead(Remote remote, Ref ref) throws GitException {
        return switch (source(remote).fetch(Set.of(ref)).get(ref)) {
            case Resolution.Found(Revision revision) -> revision;
            case Resolution.Failed(String message) -> throw new GitException(message);
            case null -> throw new IllegalStateException("A fetch resolves every ref.");
        };
    }

    /** Throws unless the credentials may push. Nothing is pushed, so a hook or a protected branch may still refuse. */
    public void checkPush(Remote remote) throws GitException {
        Link link = link(remote);
        try (Repository nothing = emptyRepository()) {
            link.openPush(nothing);
        } catch (IOException e) {
            throw new Failures(link.address(), true).explain(e);
        }
    }

    /** Whether a server lets anyone read the repository without logging in. False too if it cannot be asked. */
    public boolean isPublic(Remote remote) {
        try (Repository nothing = emptyRepository()) {
            new Link(Address.of(remote, false).anonymous(), timeout).list(nothing, List.of(Constants.HEAD));
            return true;
        } catch (IOException | GitException e) {
            return false;
        }
    }

    private static Repository emptyRepository() throws IOException {
        return new InMemoryRepository.Builder()
                .setRepositoryDescription(new DfsRepositoryDescription())
                .setFS(FS.DETECTED)
                .build();
    }

    private Link link(Remote remote) throws GitException {
        return new Link(Address.of(remote, allowFileUrls), timeout);
    }

    private Store store(String kind, Remote remote, String branch) {
        return new Store(dataDir.resolve(kind).resolve(Digests.of(List.of(remote.fingerprint(), branch))));
    }

    /** Closes open files. The folders stay, as a cache for the next start. */
    @Override
    public synchronized void close() {
        sources.values().forEach(SourceRepository::close);
        branches.values().forEach(BranchRepository::close);
    }
}
