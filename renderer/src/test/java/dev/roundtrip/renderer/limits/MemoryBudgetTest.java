package dev.roundtrip.renderer.limits;

import static dev.roundtrip.renderer.limits.MemoryBudget.CAPACITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.renderer.limits.MemoryBudget.Reservation;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MemoryBudgetTest {
    private static final long HALF = CAPACITY / 2;

    @Test
    void aSecondLargeAppIsRefusedUntilTheFirstIsGone() throws Exception {
        try (Reservation second = new Reservation()) {
            try (Reservation first = new Reservation()) {
                first.require("first", HALF);
                assertThatThrownBy(() -> second.require("second", HALF))
                        .hasMessageContainingAll("second needs about", "can spare");
            }
            second.require("second", HALF);
        }
    }

    @Test
    void aLargeAppMayStillGrowALittleOrShrinkWhenLargeRequestsAreRefused() throws Exception {
        try (Reservation app = new Reservation()) {
            app.resize(CAPACITY - 1000);
            app.require("app", CAPACITY - 900);
            assertThatThrownBy(() -> app.require("app", CAPACITY)).hasMessageContaining("can spare");
            app.require("app", HALF);
        }
    }

    @Test
    void aClosedReservationStaysEmpty() throws Exception {
        Reservation ended = new Reservation();
        ended.close();
        ended.resize(CAPACITY);

        assertThat(MemoryBudget.borrow("work", HALF, () -> "done")).isEqualTo("done");
    }

    @Test
    void largeWorkWaitsForALoanAndSmallWorkPassesIt() throws Exception {
        FutureTask<String> large = new FutureTask<>(() -> MemoryBudget.borrow("large", HALF, () -> "done"));
        FutureTask<String> small = new FutureTask<>(() -> MemoryBudget.borrow("small", 1000, () -> "done"));
        try (var _ = MemoryBudget.borrowUpTo(CAPACITY)) {
            Thread waiter = Thread.ofPlatform().start(large);
            await().until(() -> waiter.getState() == Thread.State.WAITING);
            Thread.ofPlatform().start(small);

            assertThat(small.get()).isEqualTo("done");
            assertThat(large).isNotDone();
        }
        assertThat(large.get()).isEqualTo("done");
    }

    @Test
    void aLargeAppThatWaitsForALoanDoesNotHoldUpSmallOnes() throws Exception {
        try (Reservation large = new Reservation();
                Reservation small = new Reservation()) {
            FutureTask<Long> deploy = new FutureTask<>(() -> {
                large.require("large", CAPACITY / 4 * 3);
                return large.size();
            });
            FutureTask<String> render = new FutureTask<>(() -> {
                small.add("small", 1000);
                small.require("small", 2000);
                return MemoryBudget.borrow("small", 1000, () -> "done");
            });
            try (var _ = MemoryBudget.borrowUpTo(HALF)) {
                Thread waiter = Thread.ofPlatform().start(deploy);
                await().until(() -> waiter.getState() == Thread.State.WAITING);
                Thread.ofPlatform().start(render);

                assertThat(render.get()).isEqualTo("done");
                assertThat(deploy).isNotDone();
            }
            assertThat(deploy.get()).isEqualTo(CAPACITY / 4 * 3);
        }
    }

    @Test
    void aLargeRenderWaitsEvenForASmallLoan() throws Exception {
        try (Reservation scope = new Reservation()) {
            FutureTask<String> parse = new FutureTask<>(
                    () -> MemoryBudget.scoped(scope, () -> MemoryBudget.borrow("file", 1000, () -> "done")));
            try (var _ = MemoryBudget.borrowUpTo(HALF)) {
                scope.resize(HALF);
                Thread waiter = Thread.ofPlatform().start(parse);
                await().until(() -> waiter.getState() == Thread.State.WAITING);
            }
            assertThat(parse.get()).isEqualTo("done");
        }
    }

    @Test
    void workDoesNotWaitForItsOwnLoan() throws Exception {
        assertThat(MemoryBudget.borrow("outer", HALF, () -> MemoryBudget.borrow("inner", HALF, () -> "done")))
                .isEqualTo("done");
    }
}
