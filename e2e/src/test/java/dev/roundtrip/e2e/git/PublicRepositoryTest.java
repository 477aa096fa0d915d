package dev.roundtrip.e2e.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitserver.Access;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PublicRepositoryTest extends RecordingFixture {
    @Test
    void onlyTheFolderThatAllowsItSharesAPushToARepositoryThatTurnsPublic() {
        Sync open = new Sync("open", "one", true, List.of(), List.of()).awaitRecorded();
        Sync shy = new Sync("shy", "one").awaitRecorded();

        shop.setPublicAccess(Access.READ_ONLY);
        shy.set("withheld-first");
        shy.set("withheld-last");
        open.set("published");

        assertThat(shy.awaitFailure("PublicRepository")).contains(shop.url(), "spec.state.allowPublic");
        open.awaitRecorded();
        assertThat(history()).contains("published").doesNotContain("withheld");
        assertThat(shy.state.read().join()).as("a restore can still read").isNotNull();

        shop.setPublicAccess(Access.NONE);
        shy.state.check();

        shy.awaitRecorded();
        assertThat(shy.causes()).containsExactly("resync", "resync");
        assertThat(history()).contains("withheld-last");
    }

    @Test
    void aQuietRepositoryIsAskedAgain() {
        Sync shy = new Sync("shy", "one").awaitRecorded();

        shop.setPublicAccess(Access.READ_ONLY);
        shy.state.check();

        shy.awaitFailure("PublicRepository");
    }

    @Test
    void aBusyFolderThatAllowsAPublicRepositoryDoesNotKeepItFromBeingAskedAgain() {
        shop.setPublicAccess(Access.READ_ONLY);
        Sync open = new Sync("open", "one", true, List.of(), List.of()).awaitRecorded();
        Sync shy = new Sync("shy", "one");
        shy.awaitFailure("PublicRepository");

        shop.setPublicAccess(Access.NONE);
        for (int seconds = 30; seconds <= 120; seconds += 30) {
            skipped = Duration.ofSeconds(seconds);
            open.set("after " + seconds);
            open.awaitRecorded();
        }

        assertThat(shy.causes()).containsExactly("resync");
    }

    @Test
    void whatWasQueuedBeforeARestartGoesByTodaysSettings() {
        Sync revoked = new Sync("revoked", "one", true, List.of(), List.of()).awaitRecorded();
        Sync allowed = new Sync("allowed", "one", true, List.of(), List.of()).awaitRecorded();
        Sync deleted = new Sync("deleted", "one").awaitRecorded();
        shop.setDown(true);
        revoked.set("withheld-one");
        allowed.set("published");
        deleted.set("withheld-two");
        var _ = deleted.state.end(false);
        restart();
        shop.setPublicAccess(Access.READ_ONLY).setDown(false);

        new Sync("first-to-start", "one", true, List.of(), List.of()).awaitRecorded();
        new Sync("revoked", "withheld-one").awaitFailure("PublicRepository");
        allowed = new Sync("allowed", "published", true, List.of(), List.of()).awaitRecorded();

        assertThat(allowed.causes()).containsExactly("resync", "manual");
        assertThat(history()).doesNotContain("withheld");
    }

    @Test
    void whileTheHostWillNotSayCommitsWaitAndNoneIsLost() {
        Sync shy = new Sync("shy", "one").awaitRecorded();
        shop.setDownForAnonymous(true);
        shy.set("two");
        shy.set("three");

        assertThat(shy.awaitFailure("PushFailed")).contains("Cannot tell whether anyone can read", "HTTP 503");
        new Sync("open", "one", true, List.of(), List.of()).awaitRecorded();
        assertThat(shy.causes()).containsExactly("resync");

        shop.setDownForAnonymous(false);

        assertThat(shy.awaitRecorded().causes()).containsExactly("resync", "manual", "manual");
    }
}
