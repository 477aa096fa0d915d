package dev.roundtrip.controller.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** A hold, as the status lists it. The caller redacts the object's name. */
public record HoldStatus(
        @JsonPropertyDescription("The object, like Deployment shop/web. Absent for a hold on every object.")
        String object,

        @JsonPropertyDescription("When the hold expires.") String until) {

    /** The object's name in a hold on every object. */
    public static final String ALL = "";

    public static final int LISTED = 200;

    /** When the last hold that covers an object ends, or empty if there is none. The name is as the status has it. */
    public static Optional<Instant> on(GitSyncStatus status, String object, Instant now) {
        return Stream.concat(
                        status.holds().stream().filter(hold -> hold.object().equals(object)),
                        onAll(status, object).stream())
                .map(HoldStatus::end)
                .filter(now::isBefore)
                .max(Comparator.naturalOrder());
    }

    /** The hold on every object, unless this object has been released from it. */
    public static Optional<HoldStatus> onAll(GitSyncStatus status, String object) {
        return status.holds().stream()
                .filter(hold -> hold.object().equals(ALL))
                .filter(hold -> !status.endedHolds().contains(new HoldStatus(object, hold.until())))
                .findFirst();
    }

    /** A time that does not parse counts as expired. */
    public Instant end() {
        try {
            return Instant.parse(until);
        } catch (DateTimeParseException _) {
            return Instant.EPOCH;
        }
    }

    public boolean isActive(Instant now) {
        return now.isBefore(end());
    }
}
