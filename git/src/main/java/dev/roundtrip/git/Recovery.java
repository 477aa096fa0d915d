package dev.roundtrip.git;

import java.io.IOException;
import org.eclipse.jgit.internal.storage.file.FileRepository;

/**
 * Runs a fetch, and once more into an empty repository if the cache turns out to be damaged. Damage takes too many
 * forms to be told by its exception, so any failure that the connection does not explain has the cache checked.
 */
final class Recovery {
    interface Fetch<T> {
        T into(FileRepository local) throws IOException;
    }

    /** The cache is whole, but the fetch cannot build on it. */
    static final class UnusableCache extends IOException {
        UnusableCache(String message) {
            super(message);
        }
    }

    private Recovery() {}

    static <T> T fetching(Store store, Link link, Fetch<T> fetch) throws GitException {
        Failures failures = new Failures(link.address(), false);
        try {
            return fetch.into(healthy(store));
        } catch (IOException | RuntimeException e) {
            if (Failures.isFullDisk(e)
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

    private static FileRepository healthy(Store store) throws GitException {
        try {
            return store.healthy();
        } catch (IOException e) {
            throw store.failure(e);
        }
    }
}
