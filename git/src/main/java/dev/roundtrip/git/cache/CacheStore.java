package dev.roundtrip.git.cache;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.GitLimits;
import dev.roundtrip.git.remote.PackLimiter;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.errors.LargeObjectException;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.internal.storage.file.GC;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.StoredConfig;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.storage.pack.PackConfig;
import org.eclipse.jgit.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bare repository in a cache folder, which starts afresh when it is found wiped or damaged. Any thread may {@link
 * #read}; all else is for one owner at a time.
 */
final class CacheStore implements AutoCloseable {
    interface Reading<T> {
        T from(Repository repository) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(CacheStore.class);

    private final Path folder;
    private final GitLimits limits;
    /** Held for writing while files are removed. */
    private final ReadWriteLock files = new ReentrantReadWriteLock();

    private volatile @Nullable FileRepository repository;
    private volatile @Nullable ObjectId knownLarge;
    private volatile boolean damaged;
    private volatile long lastUsed = System.nanoTime();

    CacheStore(Path folder, GitLimits limits) {
        this.folder = folder;
        this.limits = limits;
    }

    Path folder() {
        return folder;
    }

    GitLimits limits() {
        return limits;
    }

    void touch() {
        lastUsed = System.nanoTime();
    }

    boolean isIdleFor(Duration time) {
        return System.nanoTime() - lastUsed >= time.toNanos();
    }

    /** The repository, made anew if need be. */
    FileRepository openOrRebuild() throws IOException {
        touch();
        FileRepository current = repository;
        if (current != null && !damaged && isLaidOut()) {
            return current;
        }
        files.writeLock().lock();
        try {
            close();
            FileRepository opened = damaged || !isLaidOut() ? create() : openOrCreate();
            repository = opened;
            damaged = false;
            return opened;
        } finally {
            files.writeLock().unlock();
        }
    }

    /** Reads objects that should be there, so a failure counts as damage. */
    <T> T read(Reading<T> reading) throws IOException {
        touch();
        files.readLock().lock();
        try {
            FileRepository current = repository;
            if (current == null) {
                throw new NotFetchedException("Nothing has been fetched yet.");
            }
            return reading.from(current);
        } catch (NotFetchedException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            if (e instanceof LargeObjectException large && isReallyLarge(large.getObjectId())) {
                throw large;
            }
            // JGit runs off the end of an array on some damaged files.
            markDamaged();
            throw new IOException("The Git cache in " + folder + " is damaged; the next fetch rebuilds it.", e);
        } finally {
            files.readLock().unlock();
        }
    }

    /** A damaged size looks the same. The answer is kept, since a render that fails on it is tried again and again. */
    private boolean isReallyLarge(@Nullable ObjectId id) throws IOException {
        if (id != null && id.equals(knownLarge)) {
            return true;
        }
        boolean sound = CacheIntegrity.checksumsMatch(folder);
        knownLarge = sound ? id : null;
        return sound;
    }

    /** Whether every file is sound, all that the refs reach is there, and a ref can be written. */
    boolean isIntact() {
        try (Repository fresh = open()) {
            if (!isLaidOut() || !CacheIntegrity.checksumsMatch(folder)) {
                return false;
            }
            CacheIntegrity.requireReachable(fresh);
            return true;
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }

    boolean isMarkedDamaged() {
        return damaged;
    }

    void markDamaged() {
        damaged = true;
    }

    GitException failure(Exception cause) {
        markDamaged();
        return new GitException(
                "Cannot use the Git cache in " + folder + ": " + cause.getMessage()
                        + ". It is rebuilt on the next try; check that the data folder is writable and has room.",
                cause);
    }

    /** Points a ref at a commit, which keeps it through {@link #compact}; null deletes the ref. */
    static void setRef(Repository repository, String name, @Nullable ObjectId id) throws IOException {
        RefUpdate update = repository.updateRef(name);
        update.disableRefLog();
        update.setForceUpdate(true);
        if (id != null) {
            update.setNewObjectId(id);
        }
        RefUpdate.Result result = id == null ? update.delete() : update.update();
        switch (result) {
            case NEW, FORCED, FAST_FORWARD, NO_CHANGE -> {}
            default -> throw new IOException("updating " + name + " gave " + result);
        }
    }

    /** Packs what the refs reach and removes all else at once. */
    void compact() throws IOException {
        FileRepository current = openOrRebuild();
        files.writeLock().lock();
        try {
            PackConfig packing = new PackConfig(current);
            packing.setBuildBitmaps(false);
            packing.setThreads(1);
            // By default the search for deltas holds ten files of up to 50 MB each, and as much again in results.
            packing.setBigFileThreshold(2 << 20);
            packing.setDeltaSearchMemoryLimit(16 << 20);
            packing.setDeltaCacheSize(4 << 20);
            GC gc = new GC(current);
            gc.setPackConfig(packing);
            // File times are coarse, so the present moment would spare what was written in it.
            Instant everything = Instant.now().plusSeconds(60);
            gc.setExpire(everything);
            gc.setPackExpire(everything);
            gc.gc().get();
            forgetAbsentShallows(current);
        } catch (ParseException | ExecutionException | GitAPIException | RuntimeException e) {
            throw new IOException(e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            files.writeLock().unlock();
        }
    }

    private static void forgetAbsentShallows(Repository repository) throws IOException {
        Set<ObjectId> present = new HashSet<>();
        for (ObjectId id : repository.getObjectDatabase().getShallowCommits()) {
            if (repository.getObjectDatabase().has(id)) {
                present.add(id);
            }
        }
        repository.getObjectDatabase().setShallowCommits(present);
    }

    private boolean isLaidOut() {
        return Files.exists(folder.resolve("HEAD")) && Files.isDirectory(folder.resolve("objects/pack"));
    }

    private FileRepository openOrCreate() throws IOException {
        try {
            removeUnfinishedPacks();
            CacheIntegrity.verifyIndexes(folder);
            FileRepository opened = open();
            opened.getRefDatabase().getRefs();
            opened.getObjectDatabase().getShallowCommits();
            return opened;
        } catch (IOException | RuntimeException e) {
            LOG.warn("Rebuilding the Git cache in {}: {}", folder, e.getMessage());
            return create();
        }
    }

    /** A process that is killed while it downloads or packs leaves these behind. */
    private void removeUnfinishedPacks() throws IOException {
        for (String place : List.of("objects", "objects/pack")) {
            try (DirectoryStream<Path> left =
                    Files.newDirectoryStream(folder.resolve(place), "{incoming_,insert_,gc_,noz}*")) {
                for (Path file : left) {
                    Files.delete(file);
                }
            }
        }
    }

    private FileRepository create() throws IOException {
        FileUtils.delete(folder.toFile(), FileUtils.RECURSIVE | FileUtils.SKIP_MISSING);
        Files.createDirectories(folder);
        FileRepository created = open();
        created.create(true);
        // JGit's automatic gc keeps replaced packs for an hour, which multiplies the size of a busy repository.
        StoredConfig config = created.getConfig();
        config.setInt("gc", null, "auto", 0);
        config.setInt("gc", null, "autoPackLimit", 0);
        config.setBoolean("gc", null, "autoDetach", false);
        config.save();
        return created;
    }

    private FileRepository open() throws IOException {
        return new FileRepository(
                new FileRepositoryBuilder().setGitDir(folder.toFile()).setBare().setup()) {
            @Override
            public ObjectInserter newObjectInserter() {
                return PackLimiter.limiting(super.newObjectInserter());
            }
        };
    }

    @Override
    public void close() {
        files.writeLock().lock();
        try {
            FileRepository current = repository;
            repository = null;
            if (current != null) {
                current.close();
            }
        } finally {
            files.writeLock().unlock();
        }
    }
}
