package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.controller.source.SourceSnapshot;
import dev.roundtrip.git.Revision;
import java.util.function.BooleanSupplier;

/**
 * Everything that one attempt at a deploy starts from.
 *
 * @param token what a user has asked for besides a fetch
 * @param polled whether it is time to look for a new version of the chart
 * @param firstAttempt whether this is the first attempt with this commit and spec
 * @param stopped turns true once nothing more may be written
 */
public record DeployRequest(
        GitSync sync,
        SourceSnapshot source,
        DeployInputs inputs,
        SyncToken token,
        boolean polled,
        boolean firstAttempt,
        BooleanSupplier stopped) {
    public Revision revision() {
        return source.revision();
    }

    public boolean isStopped() {
        return stopped.getAsBoolean();
    }

    public boolean isObserving() {
        return sync.spec().mode() == GitSyncSpec.Mode.OBSERVE;
    }
}
