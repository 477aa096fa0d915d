package dev.roundtrip.controller.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.forge.Answer.Kind;
import dev.roundtrip.controller.forge.Verdict.State;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LaneTest {
    private final BlockingQueue<String> sent = new LinkedBlockingQueue<>();
    private final CompletableFuture<Kind> firstAnswer = new CompletableFuture<>();

    @Test
    void behindASlowRequestResultsGoFirstAndOnlyTheLatestOfEach() throws InterruptedException {
        Lane lane = new Lane(new Pace(false));
        lane.add(entry("shop", State.PENDING, firstAnswer));
        lane.add(entry("blog", State.PENDING));
        lane.add(entry("gone", State.FAILURE));
        lane.add(entry("shop", State.FAILURE));
        lane.add(entry("shop", State.SUCCESS));
        lane.withdraw("gone");

        firstAnswer.complete(Kind.FAILED);

        assertThat(List.of(sent.take(), sent.take(), sent.take()))
                .containsExactly("shop pending", "shop success", "blog pending");
    }

    @Test
    void aFailureIsTriedAgainBehindTheOthersAndARefusalIsNot() throws InterruptedException {
        Lane lane = new Lane(new Pace(false));
        lane.add(entry("shop", State.SUCCESS, firstAnswer));
        lane.add(entry("blog", State.SUCCESS, CompletableFuture.completedFuture(Kind.REFUSED)));

        firstAnswer.complete(Kind.FAILED);

        assertThat(List.of(sent.take(), sent.take(), sent.take(), sent.take()))
                .containsExactly("shop success", "blog success", "shop success", "shop success");
        lane.withdraw("shop");
    }

    @Test
    void theLastHalfOfAnHoursRequestsIsForResults() throws InterruptedException {
        Pace pace = new Pace(true);
        for (int i = 0; i < Pace.HOURLY / 2; i++) {
            pace.answered(new Answer(Kind.POSTED, ""), Instant.now().minusSeconds(10));
        }
        Lane lane = new Lane(pace);

        lane.add(entry("shop", State.PENDING));
        lane.add(entry("blog", State.SUCCESS));

        assertThat(sent.take()).isEqualTo("blog success");
    }

    private Lane.Entry entry(String context, State state) {
        return entry(context, state, CompletableFuture.completedFuture(Kind.POSTED));
    }

    private Lane.Entry entry(String context, State state, CompletableFuture<Kind> answer) {
        return new Lane.Entry(
                new Post("abc", context, new Verdict(state, "", ""), Optional.empty()),
                () -> new Answer(answer.join(), ""),
                _ -> sent.add(context + " " + state));
    }
}
