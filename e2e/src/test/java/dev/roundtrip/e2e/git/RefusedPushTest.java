package dev.roundtrip.e2e.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.sandbox.Sandbox;
import dev.roundtrip.writeback.model.ObjectRule;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of queued commits when a hook refuses them, or a new rule covers what they hold. */
class RefusedPushTest extends RecordingFixture {
    private static final String SECRET = "swordfish";
    private static final List<ObjectRule> RULE = List.of(new ObjectRule("ConfigMap", "*", RELEASE));

    @ParameterizedTest
    @ValueSource(strings = {"GH013: GITHUB PUSH PROTECTION - Push cannot contain secrets:", "House rule 7 forbids"})
    void aRefusedValueHoldsUpOnlyItsOwnFolderAndOnlyWhileItIsThere(String words) {
        Sync culprit = new Sync("culprit", "one").awaitRecorded();
        List<Sync> others = List.of(new Sync("left", "one").awaitRecorded(), new Sync("right", "one").awaitRecorded());
        shop.refuseContent(SECRET, words);
        shop.setDown(true);
        culprit.set(SECRET);
        others.forEach(other -> other.set("two"));
        others.forEach(other -> other.set("three"));
        shop.setDown(false);
        culprit.state.check();

        others.forEach(
                other -> assertThat(other.awaitRecorded().causes()).containsExactly("resync", "manual", "manual"));
        culprit.awaitFailure("PushFailed, message=The server refused");
        assertThat(culprit.statuses.toString())
                .contains(words, "spec.state.redact")
                .doesNotContain(SECRET);
        others.getFirst().set("four");
        others.getFirst().awaitRecorded();

        culprit.set("harmless");

        assertThat(culprit.awaitRecordedAfterGrace().causes()).containsExactly("resync", "resync");
        assertThat(history()).contains("harmless", "four").doesNotContain(SECRET);
        culprit.set("later");
        assertThat(culprit.awaitRecorded().causes()).endsWith("resync", "manual");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PUSH BLOCKED: Secrets detected in code changes", "No"})
    void aValueThatCameAndWentLeavesOneResync(String words) {
        Sync sync = new Sync("shop", "one").awaitRecorded();
        shop.refuseContent(SECRET, words);

        sync.set(SECRET);
        sync.set("one");

        assertThat(sync.awaitRecordedAfterGrace().causes()).containsExactly("resync", "resync");
        assertThat(history()).doesNotContain(SECRET);
    }

    @Test
    void aPushThatIsTooLargeGivesWayOnceTheFileShrinks() {
        Sync sync = new Sync("shop", "one").awaitRecorded();
        Sandbox.git(shop.path(), "Admin").run("config", "receive.maxInputSize", "20000");
        sync.set(new Random(1).ints(30_000, 0, 100).mapToObj(String::valueOf).collect(Collectors.joining(" ")));
        sync.awaitFailure("PushFailed");

        sync.set("small");

        assertThat(sync.awaitRecordedAfterGrace().causes()).containsExactly("resync", "resync");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GH013: Changes must be made through a pull request.", "no leaks found. Not today"})
    void aHookThatRefusesEverythingCostsNoHistory(String words) {
        List<Sync> both = List.of(new Sync("left", "one").awaitRecorded(), new Sync("right", "one").awaitRecorded());
        shop.refusePushes(words);
        shop.setDown(true);
        both.forEach(sync -> sync.set("two"));
        both.forEach(sync -> sync.set("one"));
        shop.setDown(false);
        both.getFirst().state.check();
        both.forEach(sync -> assertThat(sync.awaitFailure("PushFailed, message=The server refused"))
                .contains(words));

        shop.acceptPushes();

        both.forEach(sync -> assertThat(sync.awaitRecorded().causes()).containsExactly("resync", "manual", "manual"));
    }

    @Test
    void aNewRuleCoversWhatIsQueuedInMemoryOrOnDisk() {
        Sync running = new Sync("running", "one").awaitRecorded();
        Sync restarted = new Sync("restarted", "one").awaitRecorded();
        Sync unchanged = new Sync("unchanged", "one", false, List.of(), RULE).awaitRecorded();
        shop.setDown(true);
        List.of(running, restarted, unchanged).forEach(sync -> sync.set(SECRET));
        new Sync("running", SECRET, false, RULE, List.of());
        restart();
        shop.setDown(false);

        new Sync("running", SECRET, false, RULE, List.of()).awaitRecorded();
        new Sync("restarted", SECRET, false, List.of(), RULE).awaitRecorded();
        unchanged = new Sync("unchanged", SECRET, false, List.of(), RULE).awaitRecorded();

        assertThat(history()).doesNotContain(SECRET);
        assertThat(restarted.causes()).containsExactly("resync", "resync");
        assertThat(unchanged.causes()).containsExactly("resync", "manual");
    }
}
