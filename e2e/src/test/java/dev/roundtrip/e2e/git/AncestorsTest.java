package dev.roundtrip.e2e.git;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AncestorsTest extends ServedRepository {
    @Test
    void anAncestorIsFoundAtAnyDepthAndNothingElseIs() throws Exception {
        String aside = publish("aside", "aside");
        git("reset", "-q", "--hard", first);
        for (int i = 0; i < 40; i++) {
            git("commit", "-q", "--allow-empty", "-m", "Filler " + i);
        }
        String parent = git("rev-parse", "HEAD");
        String tip = publish("main", "tip");

        assertThat(repositories.source(remote()).descends(tip, tip)).isTrue();
        assertThat(repositories.source(remote()).descends(tip, parent.substring(0, 7)))
                .isTrue();
        assertThat(repositories.source(remote()).descends(tip, first)).isTrue();
        assertThat(repositories.source(remote()).descends(tip, aside)).isFalse();
        assertThat(repositories.source(remote()).descends(parent, tip)).isFalse();
        assertThat(repositories.source(remote()).descends("1".repeat(40), first))
                .isFalse();
    }
}
