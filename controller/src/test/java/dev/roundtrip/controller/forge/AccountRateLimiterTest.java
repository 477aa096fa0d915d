package dev.roundtrip.controller.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.forge.PostResult.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccountRateLimiterTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final AccountRateLimiter pace = new AccountRateLimiter(true);

    @Test
    void anEndlessQueueStaysWithinGitHubsLimits() {
        List<Instant> sent = new ArrayList<>();
        for (Instant now = START; sent.size() < 2000; now = now.plus(pace.delay(now))) {
            sent.add(now);
            pace.onResult(new PostResult(Kind.POSTED, ""), now);
        }

        for (int i = 0; i + 500 < sent.size(); i++) {
            assertThat(Duration.between(sent.get(i), sent.get(i + 80))).isGreaterThan(Duration.ofMinutes(1));
            assertThat(Duration.between(sent.get(i), sent.get(i + 500))).isGreaterThan(Duration.ofHours(1));
        }
        assertThat(sent.getLast()).isBefore(START.plus(Duration.ofHours(5)));
    }

    @Test
    void aLimitIsWaitedOutAsTheServerSaysOrElseForLongerEachTime() {
        assertThat(after(new PostResult(Kind.LIMITED, "", Duration.ofSeconds(7))))
                .hasSeconds(7);
        assertThat(after(new PostResult(Kind.LIMITED, ""))).hasMinutes(1);
        assertThat(after(new PostResult(Kind.LIMITED, ""))).hasMinutes(2);
        assertThat(after(new PostResult(Kind.POSTED, "", Duration.ofMinutes(9))))
                .hasMinutes(9);
        assertThat(after(new PostResult(Kind.LIMITED, ""))).hasMinutes(1);
    }

    private Duration after(PostResult answer) {
        pace.onResult(answer, START);
        return pace.delay(START);
    }
}
