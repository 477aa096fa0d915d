package dev.roundtrip.controller.lease;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Where the leaders of all shards are. However many ask, one request is under way at a time. */
public final class Leaders {
    /** The address of a leader that died this long ago may be another Pod's. Generous, since clocks differ. */
    private static final Duration FORGOTTEN = Duration.ofMinutes(5);

    private final ApiServer api;
    private final Candidate self;
    private final ReentrantLock listing = new ReentrantLock();
    private volatile List<Lease> leases = List.of();
    private long listedAt = System.nanoTime();

    public Leaders(ApiServer api, Candidate self) {
        this.api = api.withOwnQueue();
        this.self = self;
    }

    /**
     * The {@code host:port} of each other leader, by Lease. This replica's own Lease is left out if it holds that, and
     * has the empty string if nobody does.
     */
    public Map<String, String> others() {
        refresh();
        Map<String, String> addresses = new TreeMap<>(Map.of(self.lease(), ""));
        for (Lease lease : leases) {
            if (lease.holder().equals(self.identity())) {
                addresses.remove(lease.name());
            } else if (!lease.holder().isEmpty()
                    && lease.renewed().isAfter(Instant.now().minus(FORGOTTEN))) {
                addresses.put(lease.name(), lease.address());
            }
        }
        return addresses;
    }

    private void refresh() {
        long asked = System.nanoTime();
        try {
            if (listing.tryLock(2, TimeUnit.SECONDS)) {
                try {
                    if (listedAt - asked < 0) {
                        list();
                    }
                } finally {
                    listing.unlock();
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (ApiException _) {
            // The last list is the best guess, and the election reports the failure.
        }
    }

    private void list() {
        listedAt = System.nanoTime();
        List<Lease> found = new ArrayList<>();
        api.list(
                Lease.RESOURCE,
                self.namespace(),
                "labelSelector=" + ApiServer.encode(Lease.LABEL),
                object -> found.add(new Lease(object)));
        leases = found;
    }
}
