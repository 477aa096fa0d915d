package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.Outcome;
import dev.roundtrip.controller.api.Reason;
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
record Halt(Outcome outcome, @Nullable Instant until, BooleanSupplier passable, boolean retry) {
    static Halt waiting(String message, Instant until) {
        return new Halt(Outcome.unknown(Reason.PROGRESSING, message), until, () -> false, false);
    }

    static Halt failed(Reason reason, String message) {
        return new Halt(Outcome.failed(reason, message), null, () -> false, false);
    }

    Halt retried() {
        return new Halt(outcome, until, passable, true);
    }

    Halt passableWhen(BooleanSupplier condition) {
        return new Halt(outcome, until, condition, retry);
    }
}
