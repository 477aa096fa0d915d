package dev.roundtrip.controller.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyncTokenTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                      | ''          | ''      | false
            retry-hooks                             | retry-hooks | ''      | false
            a;chart-version=1.2.0+b                 | a           | 1.2.0+b | false
            a; retry-hooks ;later;chart-version=2;; | a           | 2       | true
            """)
    void anyTextParsesAndPrintsBackToTheSame(String text, String id, String version, boolean retry) {
        SyncToken token = new SyncToken(id, version, retry);
        assertThat(SyncToken.parse(text)).isEqualTo(token);
        assertThat(SyncToken.parse(token.print())).isEqualTo(token);
    }
}
