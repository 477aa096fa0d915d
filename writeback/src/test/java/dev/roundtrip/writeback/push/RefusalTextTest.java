package dev.roundtrip.writeback.push;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTextTest {
    private static final String PUSHED =
            "motto: correcthorsebattery\nphrase: Purple Monkey\nlicence: zq-81Xk/7\npin: 482913";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Protected branch update failed for refs/heads/state. | Protected branch update failed for refs/heads/state.
            Not today, ask Olga                                  | Not today, ask Olga
            GH013: path: shop/live/web.yaml:12                   | GH013: path: shop/live/web.yaml:12
            found "zq-81Xk/7" in shop/live/web.yaml              | found *** in shop/live/web.yaml
            found zq-81... in it                                 | found *** in it
            found correcthorsebattery                            | found ***
            found CORRECTHORSE...                                | found ***
            found 'Purple Monkey' here                           | found *** here
            found enEtODFYay83 as base64                         | found *** as ***
            found pin=482913, or 482913                          | found *** or ***
            """)
    void whatMayBeAQuotationIsHidden(String message, String shown) {
        assertThat(RefusalText.censor(message, Set.of("refs/heads/state", "shop/live/web.yaml"), Stream.of(PUSHED)))
                .isEqualTo(shown);
    }

    @Test
    void ofAPushTooLargeToSearchOnlyTheUsualWordsAreShown() {
        assertThat(RefusalText.censor("found swordfish", Set.of(), Stream.of("x".repeat(9 << 20), "swordfish")))
                .isEqualTo("found ***");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CONTENT | GH013: Repository rule violations found - GITHUB PUSH PROTECTION - Push cannot contain secrets
            CONTENT | GH013: Changes must be made through a pull request. - Push cannot contain secrets
            CONTENT | pre-receive hook declined: PUSH BLOCKED: Secrets detected in code changes
            CONTENT | pre-receive hook declined: GH001: Large files detected.
            ACCESS  | GH013: Repository rule violations found - Changes must be made through a pull request.
            ACCESS  | GH013: Repository rule violations found - Commits must have verified signatures.
            ACCESS  | GH006: Protected branch update failed for refs/heads/secrets.
            ACCESS  | pre-receive hook declined: You are not allowed to push code to this project.
            ACCESS  | pre-receive hook declined: Internal API unreachable
            ACCESS  | pre-receive hook declined: INF no leaks found Not allowed to push to protected branch state
            ACCESS  | it could not unpack the push, which may be past a size limit: No space left on device
            CONTENT | pre-receive hook declined: WRN leaks found: 10
            CONTENT | pre-receive hook declined: 10 secrets detected
            UNCLEAR | pre-receive hook declined: No secrets detected. The release freeze lasts until Monday.
            UNCLEAR | pre-receive hook declined: Push protection is temporarily unavailable.
            UNCLEAR | pre-receive hook declined: You are not allowed to push credentials.
            UNCLEAR | pre-receive hook declined
            UNCLEAR | pre-receive hook declined: You are not allowed to push passwords.
            UNCLEAR | pre-receive hook declined: no to prod/maintenance/status.yaml: MinimumReplicasUnavailable
            UNCLEAR | pre-receive hook declined: policy 7 says no
            """)
    void theCauseIsToldFromTheWords(RefusalCause cause, String words) {
        assertThat(RefusalCause.of(words)).isEqualTo(cause);
    }
}
