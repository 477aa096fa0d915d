package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Notices that the cluster has gone back to an earlier state, as it does when etcd is restored. Resource versions cannot
 * be compared across that moment, so each stretch of unbroken history has a number of its own, its era.
 *
 * <p>A restore restarts the API servers, and so breaks every connection. After any break, this client's latest writes
 * are read back before it writes or watches again. Feeds report what their own objects show.
 */
public final class EtcdRestoreDetector {
    /** The version that a write of this client's gave to the object at {@code path}. */
    public record Write(String path, String uid, String version) {}

    /** The kinds of Roundtrip's own bookkeeping. It is written after every change, and is always stored in etcd. */
    private static final Set<String> KINDS = Set.of("Secret", "Lease", "GitSync");

    private static final int KEPT = 8;

    /** One intact write vouches for all earlier ones, but the last few may have raced the news of the break. */
    private static final int ENOUGH = 3;

    private final SequencedMap<String, Write> writes = new LinkedHashMap<>();
    private final ReentrantLock checking = new ReentrantLock();
    private final AtomicLong breaks = new AtomicLong();
    private volatile long checkedBreaks;
    private volatile long epoch;
    private volatile Consumer<String> onRestore = _ -> {};
    private volatile Runnable onWrite = () -> {};

    EtcdRestoreDetector() {}

    public long epoch() {
        return epoch;
    }

    /** The listener is given the evidence, before any watch delivers something of the new era. It must not block. */
    public void onRestore(Consumer<String> listener) {
        onRestore = listener;
    }

    /** The listener is told when {@link #latestWrites} has changed. It must not block. */
    public void onWrite(Runnable listener) {
        onWrite = listener;
    }

    /** Oldest first. */
    public synchronized List<Write> latestWrites() {
        return List.copyOf(writes.values());
    }

    /**
     * Describes one of these writes that the cluster no longer holds, if there is one. An object that is missing or has
     * been written again proves nothing.
     */
    public static Optional<String> findLost(ApiServer api, List<Write> writes) {
        // One at a time and as few as will do, since a server that has just started may be short of seats.
        ApiServer reader = api.as("").withOwnQueue(1);
        int intact = 0;
        for (Write write : writes.reversed()) {
            JsonNode object = readBack(reader, write).orElseGet(Json::object);
            if (write.uid().equals(Json.text(object, "metadata", "uid"))) {
                String version = Json.text(object, "metadata", "resourceVersion");
                if (ResourceVersions.precedes(version, write.version())) {
                    return Optional.of(ResourceVersions.wentBack(Json.text(object, "kind"), write.version(), version));
                }
                if (version.equals(write.version()) && ++intact == ENOUGH) {
                    break;
                }
            }
        }
        return Optional.empty();
    }

    /** A connection has broken, so the server that answers next may hold another history. */
    public void connectionBroke() {
        breaks.incrementAndGet();
    }

    /**
     * Returns at once unless a connection has broken since the last call.
     *
     * @throws ApiException if the server cannot say yet what it holds
     */
    public void checkAfterReconnect(ApiServer api) {
        long wanted = breaks.get();
        if (checkedBreaks >= wanted) {
            return;
        }
        try {
            checking.lockInterruptibly();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
        try {
            if (checkedBreaks < wanted) {
                long covered = breaks.get();
                long since = epoch;
                findLost(api, latestWrites()).ifPresent(evidence -> startNewEpoch(since, evidence));
                checkedBreaks = covered;
            }
        } finally {
            checking.unlock();
        }
    }

    /** Sends a write, and remembers it if it is one to read back. */
    ObjectNode write(String url, Supplier<ObjectNode> request) {
        long since = epoch;
        String path = url.split("\\?", -1)[0];
        ObjectNode answer;
        try {
            answer = request.get();
        } catch (ApiException e) {
            // Behind a proxy that keeps connections open, the first sign may be a Lease that is not as it was left.
            if (e.isConflict() && isRemembered(path)) {
                connectionBroke();
            }
            throw e;
        }
        String name = Json.text(answer, "metadata", "name");
        if (!url.contains("dryRun=") && KINDS.contains(Json.text(answer, "kind"))) {
            int end = path.lastIndexOf("/" + name);
            // A creation names only the collection, and a write of the status goes on past the name.
            if (end > 0 && (path.endsWith("/" + name) || path.endsWith("/" + name + "/status"))) {
                String uid = Json.text(answer, "metadata", "uid");
                String version = Json.text(answer, "metadata", "resourceVersion");
                remember(since, new Write(path.substring(0, end + 1 + name.length()), uid, version));
            }
        }
        return answer;
    }

    /** Begins a new era, unless somebody has already found that the one numbered {@code since} is over. */
    public synchronized void startNewEpoch(long since, String evidence) {
        if (since == epoch) {
            writes.clear();
            onRestore.accept(evidence);
            epoch++;
        }
    }

    private synchronized boolean isRemembered(String path) {
        return writes.containsKey(path);
    }

    private synchronized void remember(long since, Write write) {
        if (since == epoch) {
            writes.putLast(write.path(), write);
            if (writes.size() > KEPT) {
                writes.pollFirstEntry();
            }
            onWrite.run();
        }
    }

    private static Optional<ObjectNode> readBack(ApiServer api, Write write) {
        try {
            return api.find(write.path());
        } catch (ApiException e) {
            // A server that is starting refuses everybody until it has read the roles.
            if (e.isForbidden() && !api.isUnready()) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
