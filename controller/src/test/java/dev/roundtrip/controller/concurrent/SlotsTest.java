package dev.roundtrip.controller.concurrent;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SlotsTest {
    /** As for renders, of which each GitSync has one at a time. Nothing ends, so only the timer can let another in. */
    @Test
    void workThatHangsMakesRoomUpToTheLimitAndAWaitThatIsCancelledTakesNone() throws Exception {
        Slots slots = new Slots(new FairQueue.Limits(1, 2, Duration.ofMillis(20)));
        Slots.Slot hanging = slots.take("first");
        slots.take("second");

        FutureTask<Slots.Slot> third = new FutureTask<>(() -> slots.take("third"));
        Thread waiter = Thread.ofVirtual().start(third);
        await().until(() -> waiter.getState() == Thread.State.WAITING);
        waiter.interrupt();
        assertThatThrownBy(third::get).hasCauseInstanceOf(CancellationException.class);

        hanging.close();
        slots.take("fourth");
    }
}
