package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncStatus;
import dev.roundtrip.controller.api.Hint;
import dev.roundtrip.git.Credentials;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Remote;
import dev.roundtrip.git.Repositories;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.writeback.StateLog;

/** Finds a GitSync's folder on the state branch, and the credentials to read it. */
public final class StateLogs {
    private StateLogs() {}

    /** @throws Failure if nothing is recorded, or the user may not read the credentials */
    public static StateLog open(Cluster cluster, GitSync sync, Repositories repositories) throws GitException {
        GitSyncStatus status = sync.status();
        if (!sync.spec().state().enabled()) {
            throw new Failure("GitSync " + sync.id() + " records nothing. Set its spec.state.enabled to true");
        }
        if (status.stateBranch().isEmpty() || status.stateFolder().isEmpty()) {
            throw new Failure("GitSync " + sync.id() + " has not been recorded yet. See " + Hint.of(sync, "status"));
        }
        return new StateLog(repositories, remote(cluster, sync), status.stateBranch(), status.stateFolder());
    }

    private static Remote remote(Cluster cluster, GitSync sync) {
        String url = sync.spec().stateUrl();
        try {
            return new Remote(
                    url,
                    sync.spec()
                            .stateSecretRef()
                            .map(ref -> Credentials.fromSecret(
                                    cluster.secret(ref.name(), "the state repository's credentials")))
                            .orElse(Credentials.NONE));
        } catch (Failure e) {
            throw new Failure(e.getMessage() + ", or clone " + RepositoryUrl.display(url)
                    + " with your own credentials and run git log origin/"
                    + sync.status().stateBranch() + " -- " + sync.status().stateFolder());
        }
    }
}
