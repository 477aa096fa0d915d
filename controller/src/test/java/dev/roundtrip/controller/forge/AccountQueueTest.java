package dev.roundtrip.controller.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.forge.CommitOutcome.State;
import dev.roundtrip.controller.forge.PostResult.Kind;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class AccountQueueTest {
    private final BlockingQueue<String> sent = new LinkedBlockingQueue<>();
    private final CompletableFuture<Kind> firstAnswer = new CompletableFuture<>();

    @Test
    void behindASlowRequestResultsGoFirstAndOnlyTheLatestOfEach() throws InterruptedException {
        AccountQueue queue = new AccountQueue(new AccountRateLimiter(false));
        queue.add(entry("shop", State.PENDING, firstAnswer));
        queue.add(entry("blog", State.PENDING));
        queue.add(entry("gone", State.FAILURE));
        queue.add(entry("shop", State.FAILURE));
        queue.add(entry("shop", State.SUCCESS));
        queue.cancel("gone");

        firstAnswer.complete(Kind.FAILED);

        assertThat(List.of(sent.take(), sent.take(), sent.take()))
                .containsExactly("shop pending", "shop success", "blog pending");
    }

    @Test
    void aFailureIsTriedAgainBehindTheOthersAndARefusalIsNot() throws InterruptedException {
        AccountQueue queue = new AccountQueue(new AccountRateLimiter(false));
        queue.add(entry("shop", State.SUCCESS, firstAnswer));
        queue.add(entry("blog", State.SUCCESS, CompletableFuture.completedFuture(Kind.REFUSED)));

        firstAnswer.complete(Kind.FAILED);

        assertThat(List.of(sent.take(), sent.take(), sent.take(), sent.take()))
                .containsExactly("shop success", "blog success", "shop success", "shop success");
        queue.cancel("shop");
    }

    @Test
    void theLastHalfOfAnHoursRequestsIsForResults() throws InterruptedException {
        AccountRateLimiter limiter = new AccountRateLimiter(true);
        for (int i = 0; i < AccountRateLimiter.HOURLY / 2; i++) {
            limiter.onResult(new PostResult(Kind.POSTED, ""), Instant.now().minusSeconds(10));
        }
        AccountQueue queue = new AccountQueue(limiter);

        queue.add(entry("shop", State.PENDING));
        queue.add(entry("blog", State.SUCCESS));

        assertThat(sent.take()).isEqualTo("blog success");
    }

    private AccountQueue.Entry entry(String context, State state) {
        return entry(context, state, CompletableFuture.completedFuture(Kind.POSTED));
    }

    private AccountQueue.Entry entry(String context, State state, CompletableFuture<Kind> answer) {
        return new AccountQueue.Entry(
                new StatusPost("abc", context, new CommitOutcome(state, "", ""), Optional.empty()),
                () -> new PostResult(answer.join(), ""),
                _ -> sent.add(context + " " + state));
    }
}
