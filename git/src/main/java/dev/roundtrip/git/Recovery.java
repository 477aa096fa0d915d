package dev.roundtrip.git;

import java.io.IOException;
import java.nio.file.FileSystemException;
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
            requireRoom(store, e);
            if (failures.ofConnection(e).isPresent() || (!(e instanceof UnusableCache) && store.isIntact())) {
                throw failures.explain(e);
            }
            store.markDamaged();
        }
        try {
            return fetch.into(healthy(store));
        } catch (IOException e) {
            requireRoom(store, e);
            throw failures.explain(e);
        }
    }

    /** A server's own full disk comes as one of JGit's exceptions. */
    private static void requireRoom(Store store, Exception failure) throws GitException {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if ((cause.getClass() == IOException.class || cause instanceof FileSystemException)
                    && String.valueOf(cause.getMessage()).endsWith("No space left on device")) {
                throw new GitException("The disk that holds " + store.folder()
                        + " is full. Give the data folder more room, or empty it: it is only a cache.");
            }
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
