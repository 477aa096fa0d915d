package dev.roundtrip.controller.sync.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StaleCheckpointGuardTest {
    /** The history has commit b, and before it a. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the newest deploy                            | b | b | '' | false | false
            a deploy that the status has yet to report   | c | b | '' | false | false
            an earlier deploy                            | a | b | '' | false | true
            an earlier deploy, while a later one fails   | a | b | c  | false | true
            a rollback has been deployed                 | a | b | '' | true  | false
            the branch is reset, and that deploy waits   | a | b | a  | false | false
            the branch is reset, and is only observed    | a | a | '' | false | false
            """)
    void whenTheCheckpointIsBehindTheStatus(
            String rule, String checkpoint, String applied, String unapplied, boolean rollback, boolean behind) {
        GitSync sync = GitSync.read(Json.parse("""
                {"status": {"appliedRevision": "%s", "unappliedRevision": "%s",
                 "history": [{"revision": "b", "rollback": %s}, {"revision": "a"}]}}
                """.formatted(applied, unapplied, rollback)));

        assertThat(StaleCheckpointGuard.isBehind(checkpoint, sync)).isEqualTo(behind);
    }
}
