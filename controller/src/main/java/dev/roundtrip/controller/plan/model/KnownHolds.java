package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.HoldStatus;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * What a GitSync knows about an object's holds, apart from the object's own state.
 *
 * @param all the end of the hold on every object, if that covers this one
 * @param listed the end of the object's own hold according to the status, in case the checkpoint has been lost
 * @param ended the times of its holds that were ended early
 */
public record KnownHolds(Optional<Instant> all, Optional<Instant> listed, Set<Instant> ended) {
    public static final KnownHolds NONE = new KnownHolds(Optional.empty(), Optional.empty(), Set.of());

    public KnownHolds {
        ended = Set.copyOf(ended);
    }

    /** For a command, which can read only the status. */
    public static KnownHolds of(GitSyncStatus status, String object) {
        return new KnownHolds(HoldStatus.onAll(status, object).map(HoldStatus::end), Optional.empty(), Set.of());
    }
}
