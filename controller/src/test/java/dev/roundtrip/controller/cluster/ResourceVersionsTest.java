package dev.roundtrip.controller.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourceVersionsTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            unchanged,                                    100, 100, 120, false
            written while the watch was broken,           121, 100, 120, false
            loaded ahead of the watch,                    130, 130, 120, false
            followed but never delivered,                 90,  '',  120, false
            versions that have no order,                  b,   c,   d,   false
            older than what was seen,                     99,  100, 120, true
            older under a revision bump,                  9,   10,  10,  true
            written again at a version that was watched,  110, 100, 120, true
            written again at the very last one,           120, 100, 120, true
            """)
    void aListContradictsTheWatchOnlyIfHistoryHasChanged(
            String what, String listed, String known, String watched, boolean contradicts) {
        assertThat(ResourceVersions.contradicts(listed, known, watched)).isEqualTo(contradicts);
    }
}
