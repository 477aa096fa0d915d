package dev.roundtrip.writeback.format;

import dev.roundtrip.renderer.manifest.FieldPath;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Describes a change of the hold annotation as a hold, or as a release if {@code until} is empty. */
public record HoldChange(String object, Optional<Instant> until) {
    private static final String PATH =
            FieldPath.of("metadata", "annotations", "roundtrip.dev/hold-until").toString();

    /** The command releases a hold by setting its time to now, and its clock may differ from the controller's. */
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(10);

    /** Empty if the change is about another field, or its value is not a time. */
    public static Optional<HoldChange> of(ChangeLine change, Instant when) {
        if (!isAbout(change)) {
            return Optional.empty();
        }
        Optional<Instant> before = timeOf(change.before());
        Optional<Instant> after = timeOf(change.after());
        boolean cutShort = before.isPresent()
                && after.filter(time -> time.isBefore(before.get()) && time.isBefore(when.plus(CLOCK_SKEW)))
                        .isPresent();
        if (cutShort || (before.isPresent() && change.after().isEmpty())) {
            return Optional.of(new HoldChange(change.object(), Optional.empty()));
        }
        return after.filter(when::isBefore).map(_ -> new HoldChange(change.object(), after));
    }

    static boolean isAbout(ChangeLine change) {
        return change.path().equals(PATH);
    }

    /** The subject for Roundtrip's removal of an expired hold annotation, which is not the undo of anyone's change. */
    public static Optional<String> cleanupSubject(ChangeLine change) {
        return isAbout(change) && change.after().isEmpty()
                ? Optional.of("Remove the ended hold from " + change.object())
                : Optional.empty();
    }

    public String kind() {
        return until.isPresent() ? "hold" : "release";
    }

    public String subject() {
        return until.map(time -> "Hold " + object + " until " + time).orElse("Release the hold on " + object);
    }

    private static Optional<Instant> timeOf(String json) {
        try {
            return Optional.of(OffsetDateTime.parse(json.replace("\"", "")).toInstant());
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }
}
