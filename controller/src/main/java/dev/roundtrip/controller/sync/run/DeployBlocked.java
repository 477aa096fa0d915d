package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Why a deploy cannot go on for now. No thread waits: the next attempt finds its place again from the record.
 *
 * @param until when to look again even if nothing has happened, or null
 * @param passable tells, on the loop, that it is worth looking again
 * @param retry whether to try again with back-off
 */
public record DeployBlocked(Outcome outcome, @Nullable Instant until, BooleanSupplier passable, boolean retry) {
    static DeployBlocked waiting(String message, Instant until) {
        return new DeployBlocked(Outcome.unknown(Reason.PROGRESSING, message), until, () -> false, false);
    }

    public static DeployBlocked failed(Reason reason, String message) {
        return new DeployBlocked(Outcome.failed(reason, message), null, () -> false, false);
    }

    public DeployBlocked retried() {
        return new DeployBlocked(outcome, until, passable, true);
    }

    DeployBlocked passableWhen(BooleanSupplier condition) {
        return new DeployBlocked(outcome, until, condition, retry);
    }
}
