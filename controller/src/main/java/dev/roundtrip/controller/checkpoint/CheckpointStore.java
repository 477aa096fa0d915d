package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A GitSync's record. An object stays in the chunk where it was first put, so a change rewrites one chunk however many
 * objects there are. For one thread at a time.
 */
public final class CheckpointStore {
    public record Contents(SyncCheckpoint head, List<ObjectCheckpoint> objects) {}

    /** Before compression. */
    private static final int CHUNK_BYTES = 64 * 1024;

    /** The first chunk also holds the head, which every deploy changes. It has room for a small app. */
    private static final int FIRST_CHUNK_BYTES = 16 * 1024;

    private static final int WRITES_AT_ONCE = 8;

    private static final class Chunk {
        final Map<ObjectKey, ObjectCheckpoint> objects = new TreeMap<>();
        long bytes;
        volatile boolean dirty;

        /** Whether its Secret exists, or may after a write that got no clear answer. */
        volatile boolean stored;
    }

    private final CheckpointSecrets secrets;
    private final List<Chunk> chunks = new ArrayList<>(List.of(new Chunk()));
    private final Map<ObjectKey, Chunk> homes = new HashMap<>();
    private SyncCheckpoint head = SyncCheckpoint.EMPTY;
    private Optional<ChartRelease> release = Optional.empty();
    private boolean releaseDirty;
    private boolean releaseStored;
    /** Whether the head has news of what to redact, which must be stored before any object that needs it. */
    private boolean headFirst;

    public CheckpointStore(ApiServer api, GitSync sync) {
        this(new CheckpointSecrets(api, sync, sync.uid()));
    }

    CheckpointStore(CheckpointSecrets secrets) {
        this.secrets = secrets;
    }

    /** Whether a checkpoint has been read or written. */
    public boolean exists() {
        return secrets.hasFirst();
    }

    /** @throws UnreadableCheckpointException naming the Secret and the way out */
    public Contents load() {
        // An earlier load may have failed half-way, on a record that has since been deleted.
        chunks.replaceAll(_ -> new Chunk());
        homes.clear();
        head = SyncCheckpoint.EMPTY;
        release = Optional.empty();
        List<ObjectCheckpoint> all = new ArrayList<>();
        secrets.readAll().forEach((number, blob) -> {
            CheckpointCodec.Chunk read;
            try {
                if (number == CheckpointSecrets.RELEASE) {
                    release = CheckpointCodec.decodeRelease(blob);
                    releaseStored = true;
                    return;
                }
                read = CheckpointCodec.decode(blob);
            } catch (IOException | RuntimeException _) {
                // The cause may quote the content, which holds Secrets.
                throw secrets.damaged(secrets.nameOf(number));
            }
            while (chunks.size() <= number) {
                chunks.add(new Chunk());
            }
            chunks.get(number).stored = true;
            head = read.head() == null ? head : read.head();
            read.objects().forEach(object -> place(object, chunks.get(number)));
            all.addAll(read.objects());
        });
        return new Contents(head.with(release).assumingGenerated(all), all);
    }

    public void put(SyncCheckpoint newHead) {
        SyncCheckpoint rest = newHead.with(Optional.empty());
        if (!head.equals(rest)) {
            chunks.getFirst().dirty = true;
        }
        headFirst |=
                !head.secrets().equals(rest.secrets()) || !head.provenance().equals(rest.provenance());
        releaseDirty |= !release.equals(newHead.release());
        head = rest;
        release = newHead.release();
    }

    public void put(ObjectCheckpoint object) {
        Chunk home = homes.get(object.key());
        if (home == null) {
            home = chunks.stream()
                    .filter(chunk -> chunk.bytes < (chunk.equals(chunks.getFirst()) ? FIRST_CHUNK_BYTES : CHUNK_BYTES))
                    .findFirst()
                    .orElseGet(() -> {
                        chunks.add(new Chunk());
                        return chunks.getLast();
                    });
        }
        if (!object.equals(place(object, home))) {
            home.dirty = true;
        }
    }

    public void remove(ObjectKey key) {
        Chunk home = homes.remove(key);
        if (home != null) {
            home.bytes -= size(home.objects.remove(key));
            home.dirty = true;
        }
    }

    /** Writes the chunks that changed. Those that fail are written by the next call. */
    public void save() {
        repack();
        if (headFirst || (!secrets.hasFirst() && (releaseDirty || !dirty().isEmpty()))) {
            write(0);
            headFirst = false;
        }
        Parallel.forEach(dirty(), WRITES_AT_ONCE, this::write);
        // After the head, which has the values in it that must be redacted.
        if (releaseDirty) {
            writeRelease();
        }
        if (!secrets.isIndexCurrent()) {
            write(0);
        }
    }

    /** The chunks whose Secrets somebody has deleted. Unlike the rest, this is for any thread. */
    public List<Integer> missingChunks() {
        return secrets.missingChunks();
    }

    /**
     * Has the next save go by the GitSync's deletion policy.
     *
     * @see RecordSecrets#setOwned
     */
    public void applyDeletionPolicy(GitSync sync) {
        if (!sync.deleting() || sync.deletesObjects()) {
            markDirty(secrets.setOwned(!sync.deletesObjects()));
        }
    }

    /** Has the next save write these chunks. */
    public void markDirty(List<Integer> numbers) {
        for (int number : numbers) {
            if (number == CheckpointSecrets.RELEASE) {
                releaseDirty = true;
            } else {
                chunks.get(number).dirty = true;
            }
        }
    }

    /**
     * A quota may refuse a new Secret. Once the commit that needed it is taken back, what is left must go into the
     * Secrets that exist, and the refused one must not be asked for again.
     */
    private void repack() {
        List<ObjectCheckpoint> homeless = new ArrayList<>();
        for (Chunk chunk : chunks.subList(1, chunks.size())) {
            if (!chunk.stored) {
                homeless.addAll(chunk.objects.values());
                List.copyOf(chunk.objects.keySet()).forEach(this::remove);
                chunk.dirty = false;
            }
        }
        homeless.forEach(this::put);
        releaseDirty &= releaseStored || release.isPresent();
    }

    private void writeRelease() {
        boolean before = releaseStored;
        releaseStored = true;
        try {
            secrets.write(CheckpointSecrets.RELEASE, CheckpointCodec.encode(release));
        } catch (ApiException e) {
            releaseStored = before || !e.isRefusal();
            throw e;
        }
        releaseDirty = false;
    }

    private List<Integer> dirty() {
        return IntStream.range(0, chunks.size())
                .filter(i -> chunks.get(i).dirty)
                .boxed()
                .toList();
    }

    private void write(int number) {
        Chunk chunk = chunks.get(number);
        byte[] blob = CheckpointCodec.encode(
                new CheckpointCodec.Chunk(number == 0 ? head : null, List.copyOf(chunk.objects.values())));
        boolean before = chunk.stored;
        chunk.stored = true;
        try {
            secrets.write(number, blob);
        } catch (ApiException e) {
            chunk.stored = before || !e.isRefusal();

            throw e;
        }
        chunk.dirty = false;
    }

    public void delete() {
        secrets.deleteAll();
    }

    private @Nullable ObjectCheckpoint place(ObjectCheckpoint object, Chunk home) {
        ObjectCheckpoint old = home.objects.put(object.key(), object);
        home.bytes += size(object) - size(old);
        homes.put(object.key(), home);
        return old;
    }

    /** A pending manifest counts double, for what the server will make of it. */
    private static long size(@Nullable ObjectCheckpoint object) {
        if (object == null) {
            return 0;
        }
        ObjectState state = object.state();
        if (state != null) {
            return state.declared().size() + (long) state.seen().size();
        }
        return object.pending() == null ? 0 : 2L * object.pending().size();
    }
}
