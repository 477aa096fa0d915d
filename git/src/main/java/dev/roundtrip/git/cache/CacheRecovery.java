package dev.roundtrip.git.cache;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.remote.RemoteClient;
import dev.roundtrip.git.remote.RemoteFailures;
import java.io.IOException;
import org.eclipse.jgit.internal.storage.file.FileRepository;

/**
 * Runs a fetch, and once more into an empty repository if the cache turns out to be damaged. Damage takes too many
 * forms to be told by its exception, so any failure that the connection does not explain has the cache checked.
 */
public final class CacheRecovery {
    interface Fetch<T> {
        T into(FileRepository local) throws IOException;
    }

    /** The cache is whole, but the fetch cannot build on it. */
    public static final class UnusableCache extends IOException {
        public UnusableCache(String message) {
            super(message);
        }
    }

    private CacheRecovery() {}

    static <T> T fetching(CacheStore store, RemoteClient link, Fetch<T> fetch) throws GitException {
        RemoteFailures failures = new RemoteFailures(link.address(), false);
        try {
            return fetch.into(healthy(store));
        } catch (IOException | RuntimeException e) {
            if (RemoteFailures.isFullDisk(e)
                    || failures.ofConnection(e).isPresent()
                    || (!(e instanceof UnusableCache) && store.isIntact())) {
                throw failures.explain(e);
            }
            store.markDamaged();
        }
        try {
            return fetch.into(healthy(store));
        } catch (IOException e) {
            throw failures.explain(e);
        }
    }

    private static FileRepository healthy(CacheStore store) throws GitException {
        try {
            return store.openOrRebuild();
        } catch (IOException e) {
            throw store.failure(e);
        }
    }
}
