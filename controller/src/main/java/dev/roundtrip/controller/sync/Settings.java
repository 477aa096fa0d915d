package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How the controller was started.
 *
 * @param namespace its own. A GitSync there that names no service account acts as the controller
 */
public record Settings(
        String namespace,
        String clusterName,
        Path dataDir,
        Duration pushInterval,
        List<String> manualManagers,
        boolean allowFileUrls,
        boolean allowRemoteBases) {
    /** Where renders run. Nothing in it outlives the process. */
    Path scratch() {
        return dataDir.resolve("render");
    }

    /** The user that a GitSync impersonates, or the empty string for the controller's own identity. */
    String identityOf(GitSync sync) {
        String account = sync.spec().serviceAccountName();
        if (account.isEmpty() && sync.namespace().equals(namespace)) {
            return "";
        }
        return "system:serviceaccount:" + sync.namespace() + ":" + (account.isEmpty() ? "default" : account);
    }
}
