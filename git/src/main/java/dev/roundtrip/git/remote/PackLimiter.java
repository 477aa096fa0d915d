package dev.roundtrip.git.remote;

import dev.roundtrip.git.Causes;
import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitLimits;
import dev.roundtrip.git.net.TappedStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.eclipse.jgit.errors.TooLargeObjectInPackException;
import org.eclipse.jgit.internal.JGitText;
import org.eclipse.jgit.lib.EmptyProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectIdRef;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.FetchConnection;
import org.eclipse.jgit.transport.PackParser;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the {@link GitLimits} on one incoming pack. JGit has limits only for servers, so this class gets the fetch's
 * parser from the repository's inserter, and follows receiving and delta resolution as the progress monitor.
 */
public final class PackLimiter extends EmptyProgressMonitor {
    private static final ScopedValue<PackLimiter> CURRENT = ScopedValue.newInstance();

    /** Resolving a delta loads its base and result into memory, so packs with large objects do it one at a time. */
    private static final Semaphore LARGE_DELTAS = new Semaphore(1);

    /** A file that marks a cache which has received a large object. */
    private static final String LARGE_MARKER = "holds-large-objects";

    private static final int HEADER = 12;

    private final Repository local;
    private final RemoteAddress address;
    private final GitLimits limits;
    private final ResponseLimiter responseLimiter;
    private final ByteBuffer header = ByteBuffer.allocate(HEADER);
    private @Nullable PackParser parser;
    private long downloaded;
    private long unpacked;
    private int counted;
    private boolean large;
    private boolean resolving;

    PackLimiter(Repository local, RemoteAddress address, GitLimits limits, ResponseLimiter responseLimiter) {
        this.local = local;
        this.address = address;
        this.limits = limits;
        this.responseLimiter = responseLimiter;
    }

    /** A thin pack has deltas against cached objects, which JGit loads into memory however large they are. */
    static boolean allowsThinPacks(Repository local) {
        return local.getDirectory() != null && !new File(local.getDirectory(), LARGE_MARKER).exists();
    }

    /** Applies the limits of this thread's download, if there is one, to the inserter. */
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
                PackLimiter limiter = CURRENT.get();
                PackParser parser = inserter.newPackParser(new TappedStream(in, limiter::onRead));
                parser.setMaxObjectSizeLimit(limiter.limits.object());
                limiter.parser = parser;
                return parser;
            }
        };
    }

    void download(FetchConnection connection, Set<ObjectId> ids) throws IOException {
        List<Ref> wants = ids.stream()
                .<Ref>map(id -> new ObjectIdRef.Unpeeled(Ref.Storage.NETWORK, id.name(), id))
                .toList();
        try {
            ScopedValue.where(CURRENT, this).call(() -> {
                connection.fetch(this, wants, Set.of());
                return true;
            });
        } catch (IOException | UncheckedIOException e) {
            if (Causes.has(e, TooLargeObjectInPackException.class)) {
                String delta = resolving ? " that the server sends as its difference from a similar one" : "";
                throw tooLarge("a file of more than " + GitLimits.size(resolving ? limits.inMemory() : limits.object())
                        + delta);
            }
            throw e instanceof IOException failure ? failure : new IOException(e);
        } finally {
            if (resolving && large) {
                LARGE_DELTAS.release();
            }
        }
    }

    private void onRead(byte[] bytes, int offset, int count) throws IOException {
        responseLimiter.stored(count);
        downloaded += count;
        if (downloaded > limits.download()) {
            throw tooLarge("more than " + GitLimits.size(limits.download()) + " to download");
        }
        header.put(bytes, offset, Math.min(count, header.remaining()));
        // The parser immediately allocates an array for the number of objects that the header announces.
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
            Files.write(local.getDirectory().toPath().resolve(LARGE_MARKER), new byte[0]);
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
