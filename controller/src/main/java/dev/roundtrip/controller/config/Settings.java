package dev.roundtrip.controller.config;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.lease.Lease;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How the controller was started.
 *
 * @param namespace its own. A GitSync there that names no service account acts as the controller
 * @param shard the empty string for the GitSyncs that name none
 */
public record Settings(
        String namespace,
        String clusterName,
        String shard,
        Path dataDir,
        Duration pushInterval,
        List<String> manualManagers,
        boolean allowFileUrls,
        boolean allowRemoteBases) {
    /** The name of the shard's Lease, which also stands for the shard where it runs without one. */
    public String lease() {
        return Lease.nameFor(shard);
    }

    /** Whether the GitSync's label asks for this shard. */
    public boolean isFor(GitSync sync) {
        return sync.shard().equals(shard);
    }

    /** Whether this shard has {@code ShardAssignment} of the GitSync. */
    public boolean holds(GitSync sync) {
        return sync.status().servedBy().equals(lease());
    }

    /** Where renders run. Nothing in it outlives the process. */
    public Path scratch() {
        return dataDir.resolve("render");
    }

    /** The user that a GitSync impersonates, or the empty string for the controller's own identity. */
    public String identityOf(GitSync sync) {
        String account = sync.spec().serviceAccountName();
        if (account.isEmpty() && sync.namespace().equals(namespace)) {
            return "";
        }
        return "system:serviceaccount:" + sync.namespace() + ":" + (account.isEmpty() ? "default" : account);
    }
}
