package dev.roundtrip.controller.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FetchRateLimiterTest {
    private final List<String> fetched = new ArrayList<>();
    private final List<Runnable> delayed = new ArrayList<>();
    private long nanos;
    private final FetchRateLimiter pace = new FetchRateLimiter(Runnable::run, delayed::add, () -> nanos);

    private List<WebhookTarget> target(String name, String token) {
        return List.of(new WebhookTarget(
                "https://git.example/acme/shop", token.getBytes(UTF_8), _ -> true, () -> fetched.add(name)));
    }

    @Test
    void aFloodCostsOneMoreFetchAndLosesNoPush() {
        List<WebhookTarget> main = target("main", "ours");
        for (int i = 0; i < 1000; i++) {
            assertThat(pace.fetch(main)).isEqualTo(i < FetchRateLimiter.BURST);
        }
        fetched.clear();

        assertThat(pace.fetch(target("release", "ours"))).isFalse();
        assertThat(pace.fetch(target("another team's", "theirs"))).isTrue();
        assertThat(delayed).hasSize(1);
        delayed.getFirst().run();
        assertThat(fetched).containsExactlyInAnyOrder("another team's", "main", "release");

        nanos += 1_000_000_000L;
        assertThat(pace.fetch(main)).isTrue();
        assertThat(pace.fetch(main)).isFalse();
    }
}
