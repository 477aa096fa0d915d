package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitLimits;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.eclipse.jgit.errors.TooLargeObjectInPackException;
import org.eclipse.jgit.internal.JGitText;
import org.eclipse.jgit.lib.EmptyProgressMonitor;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.FetchConnection;
import org.eclipse.jgit.transport.PackParser;
import org.jspecify.annotations.Nullable;

/**
 * Holds one incoming pack to the limits. JGit has them only for servers, so this gets at a fetch's parser through the
 * repository's inserter, and follows its two phases as their progress monitor.
 */
public final class PackLimiter extends EmptyProgressMonitor {
    private static final ScopedValue<PackLimiter> CURRENT = ScopedValue.newInstance();

    /** Applying a delta takes its base and its result into memory, so packs with large objects take turns at it. */
    private static final Semaphore LARGE_DELTAS = new Semaphore(1);

    /** A file in a cache that has held a large object. */
    private static final String HOLDS_LARGE = "holds-large-objects";

    private static final int HEADER = 12;

    private final Repository local;
    private final RemoteAddress address;
    private final GitLimits limits;
    private final ResponseLimiter meter;
    private final ByteBuffer header = ByteBuffer.allocate(HEADER);
    private @Nullable PackParser parser;
    private long downloaded;
    private long unpacked;
    private int counted;
    private boolean large;
    private boolean resolving;

    PackLimiter(Repository local, RemoteAddress address, GitLimits limits, ResponseLimiter meter) {
        this.local = local;
        this.address = address;
        this.limits = limits;
        this.meter = meter;
    }

    /** A thin pack has deltas against objects of the cache, and JGit reads those into memory whatever their size. */
    static boolean allowsThinPacks(Repository local) {
        return local.getDirectory() != null && !new File(local.getDirectory(), HOLDS_LARGE).exists();
    }

    /** The inserter, under the limits of the download that this thread is making, if any. */
    public static ObjectInserter limiting(ObjectInserter inserter) {
        if (!CURRENT.isBound()) {
            return inserter;
        }
        return new ObjectInserter.Filter() {
            @Override
            protected ObjectInserter delegate() {
                return inserter;
            }

            @Override
            public PackParser newPackParser(InputStream in) throws IOException {
                PackLimiter intake = CURRENT.get();
                PackParser parser = inserter.newPackParser(ResponseLimiter.tapped(in, intake::arrived));
                parser.setMaxObjectSizeLimit(intake.limits.object());
                intake.parser = parser;
                return parser;
            }
        };
    }

    void download(FetchConnection connection, Collection<org.eclipse.jgit.lib.Ref> wants) throws IOException {
        try {
            ScopedValue.where(CURRENT, this).call(() -> {
                connection.fetch(this, wants, Set.of());
                return true;
            });
        } catch (IOException | UncheckedIOException e) {
            if (ExplainedException.findCause(e, TooLargeObjectInPackException.class)
                    .isPresent()) {
                throw tooLarge(
                        resolving
                                ? "a file of more than " + GitLimits.size(limits.inMemory())
                                        + " that the server sends as its difference from a similar one"
                                : "a file of more than " + GitLimits.size(limits.object()));
            }
            throw e instanceof IOException failure ? failure : new IOException(e);
        } finally {
            if (resolving && large) {
                LARGE_DELTAS.release();
            }
        }
    }

    private void arrived(byte[] bytes, int offset, int count) throws IOException {
        meter.stored(count);
        downloaded += count;
        if (downloaded > limits.download()) {
            throw tooLarge("more than " + GitLimits.size(limits.download()) + " to download");
        }
        header.put(bytes, offset, Math.min(count, header.remaining()));
        // The parser makes an array of the announced size at once.
        if (!header.hasRemaining() && Integer.toUnsignedLong(header.getInt(HEADER - 4)) > limits.objects()) {
            throw tooLarge(String.format(Locale.ROOT, "more than %,d files, folders and commits", limits.objects()));
        }
    }

    @Override
    public void update(int completed) {
        for (; parser != null && !resolving && counted < parser.getObjectCount(); counted++) {
            long size = parser.getObject(counted).getFullSize();
            if (!large && size > limits.inMemory() / 8) {
                large = true;
                markLarge();
            }
            unpacked += size;
        }
        if (unpacked > limits.unpacked()) {
            throw new UncheckedIOException(tooLarge("more than " + GitLimits.size(limits.unpacked()) + " of files"));
        }
    }

    private void markLarge() {
        try {
            Files.write(local.getDirectory().toPath().resolve(HOLDS_LARGE), new byte[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The server's progress reports arrive here too, under titles that start with "remote". */
    @Override
    public void beginTask(String title, int totalWork) {
        if (parser != null && !resolving && title.equals(JGitText.get().resolvingDeltas)) {
            parser.setMaxObjectSizeLimit(limits.inMemory());
            if (large) {
                LARGE_DELTAS.acquireUninterruptibly();
            }
            resolving = true;
        }
    }

    private ExplainedException.TooLarge tooLarge(String what) {
        return new ExplainedException.TooLarge(address.display() + " is past a limit: it has " + what
                + ". Remove what is not needed, or keep the manifests in a repository of their own.");
    }
}
