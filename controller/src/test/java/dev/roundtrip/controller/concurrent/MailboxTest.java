package dev.roundtrip.controller.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(20)
class MailboxTest {
    private final ManualScheduler clock = new ManualScheduler();

    @AutoClose
    private final Mailbox mailbox = new Mailbox("apps/shop", clock);

    private final List<String> log = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Throwable> error = new CompletableFuture<>();
    private final CompletableFuture<List<String>> logAtEnd = new CompletableFuture<>();

    /** A number lets so many seconds pass. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a timer fires once, at its time    | set:5 4 1 60             | [5]
            and not before                     | set:5 4                  | []
            setting it again replaces the time | set:5 4 set:5 60         | [9]
            setIfIdle keeps the time           | set:5 4 idle:5 60        | [5]
            a timer that has fired is idle     | set:5 6 idle:5 60        | [5, 11]
            a cancelled timer does not fire    | set:5 4 cancel 60        | []
            a cancelled timer is idle          | set:5 4 cancel idle:5 60 | [9]
            """)
    void timers(String rule, String steps, String fired) {
        start();
        Mailbox.Timer timer =
                mailbox.timer(() -> log.add(String.valueOf(clock.elapsed().toSeconds())));
        for (String step : steps.split(" ", -1)) {
            String[] words = step.split(":", -1);
            switch (words[0]) {
                case "set" -> mailbox.call(() -> timer.set(seconds(words[1])));
                case "idle" -> mailbox.call(() -> timer.setIfIdle(seconds(words[1])));
                case "cancel" -> mailbox.call(timer::cancel);
                default -> clock.advance(seconds(step), () -> mailbox.call(() -> {}));
            }
        }

        assertThat(log).hasToString(fired);
    }

    @Test
    void aTimerThatIsCancelledWhileItsMessageWaitsDoesNotFire() {
        start();
        Mailbox.Timer timer = mailbox.timer(() -> log.add("fired"));
        mailbox.call(() -> {
            timer.set(Duration.ZERO);
            clock.advance(Duration.ZERO);
            timer.cancel();
        });

        assertThat(mailbox.ask(() -> List.copyOf(log))).isEmpty();
    }

    @Test
    void messagesRunInOrderAndAQueryAfterThem() {
        mailbox.post(() -> log.add("first"));
        mailbox.post(() -> log.add("second"));
        start();

        assertThat(mailbox.ask(() -> List.copyOf(log))).containsExactly("first", "second");
    }

    @Test
    void onceStartedOnlyTheLoopMayUseItsState() {
        mailbox.assertOnLoop();
        start();
        mailbox.call(mailbox::assertOnLoop);

        assertThatThrownBy(mailbox::assertOnLoop).isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"message", "timer", "worker"})
    void anErrorClosesTheMailboxAndIsReported(String where) throws Exception {
        Error bug = new StackOverflowError();
        Runnable failing = () -> {
            throw bug;
        };
        mailbox.timer(failing).set(seconds("1"));
        start();
        switch (where) {
            case "message" -> mailbox.post(failing);
            case "timer" -> clock.advance(seconds("1"));
            default -> mailbox.spawn(failing);
        }

        assertThat(error.get()).isSameAs(bug);
        assertThatThrownBy(() -> mailbox.call(() -> log.add("ran"))).isInstanceOf(CancellationException.class);
        assertThat(logAtEnd.get()).isEmpty();
    }

    @Test
    void messagesBehindOneThatFailsNeverRun() throws Exception {
        mailbox.post(() -> {
            throw new IllegalStateException();
        });
        mailbox.post(() -> log.add("saved"));
        start();

        assertThat(logAtEnd.get()).isEmpty();
    }

    @Test
    void neitherAQuerysExceptionNorACancellationClosesTheMailbox() {
        start();
        mailbox.post(() -> {
            throw new CancellationException();
        });

        assertThatThrownBy(() -> mailbox.call(() -> {
                    throw new IllegalArgumentException();
                }))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(mailbox.ask(mailbox::isClosed)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitEndsOnceItsConditionHoldsOrElseAtItsTimeout(boolean met) throws Exception {
        start();
        CompletableFuture<Boolean> result = new CompletableFuture<>();
        mailbox.spawn(() -> result.complete(mailbox.await(() -> !log.isEmpty(), seconds("5"))));
        clock.awaitTask();
        clock.advance(seconds("4"));
        mailbox.call(() -> log.addAll(met ? List.of("met") : List.of()));
        clock.advance(seconds("1"));

        assertThat(result.get()).isEqualTo(met);
    }

    @Test
    void closingCancelsTheWorkersAndTheLoopEndsAfterThem() throws Exception {
        start();
        mailbox.spawn(() -> {
            try {
                mailbox.await(() -> false);
            } catch (CancellationException _) {
                log.add("cancelled");
            }
        });
        clock.awaitTask();
        mailbox.close();

        assertThat(logAtEnd.get()).containsExactly("cancelled");
        assertThat(error).isNotDone();
    }

    private void start() {
        mailbox.start(error::complete, () -> logAtEnd.complete(List.copyOf(log)));
    }

    private static Duration seconds(String number) {
        return Duration.ofSeconds(Long.parseLong(number));
    }
}
