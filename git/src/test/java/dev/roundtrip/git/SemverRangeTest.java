package dev.roundtrip.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SemverRangeTest {
    private static final List<String> TAGS = List.of(
            "latest",
            "0.0.3",
            "0.0.4",
            "0.2.5",
            "0.3.0",
            "v1.2.3",
            "v1.2.10",
            "1.9.0",
            "v1.10.0+build.5",
            "1.11.0-rc.2",
            "1.11.0-rc.10",
            "v2.0.0",
            "3.0.0-alpha",
            "4.0.0-",
            "5.0.0-1.99999999999999999999");

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            *                    ; v2.0.0
            1.x                  ; v1.10.0+build.5
            v1.2                 ; v1.2.10
            1.2.3                ; v1.2.3
            =1.10.0              ; v1.10.0+build.5
            ~1.2.3               ; v1.2.10
            ~> 1                 ; v1.10.0+build.5
            ^1.2.3               ; v1.10.0+build.5
            ^0.2.1               ; 0.2.5
            ^0.0.3               ; 0.0.3
            ^0                   ; 0.3.0
            >=1.0.0, <1.9.0      ; v1.2.10
            >= 1.0.0 < 2         ; v1.10.0+build.5
            <=1.2                ; v1.2.10
            >1.2 <1.10           ; 1.9.0
            >1 <2                ;
            1.x, != 1.10.0       ; 1.9.0
            !=2.x                ; v1.10.0+build.5
            0.1 - 1.2            ; v1.2.10
            0.0.x || 0.2.x       ; 0.2.5
            >=1.0.0-0 <2.0.0     ; 1.11.0-rc.10
            ^1.0.0-0             ; 1.11.0-rc.10
            >=2.0.0-0 <5.0.0-0   ; 3.0.0-alpha
            3.x || 0.0.1-rc.1    ;
            9.x                  ;
            """)
    void picksTheHighestTagInRange(String range, String tag) throws GitException {
        assertThat(SemverRange.parse(range).highest(TAGS).stream()
                        .map(Version::text)
                        .findFirst()
                        .orElse(null))
                .isEqualTo(tag);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            1.0.x       ; 1.0.5 1.0.1767060000                  ; 1.0.1767060000
            *           ; 1.0.18446744073709551615 2.0.18446744073709551616 ; 1.0.18446744073709551615
            2.x         ; 1.9.9 2.0                             ; 2.0
            >=2026.1.0  ; 2026.09.03 2026.8.30                  ; 2026.09.03
            1.x-0       ; 1.0.0-20260102030405 1.0.0-9          ; 1.0.0-20260102030405
            1.x         ; 1.4.0+9 1.3.0+11 1.4.0+10 1.4.0       ; 1.4.0+10 1.4.0+9 1.4.0
            1.x         ; 1.4.0+b9 1.4.0+b10                    ; 1.4.0+b10 1.4.0+b9
            1.4.0+9     ; 1.4.0+9 1.4.0+10                      ; 1.4.0+9
            """)
    void ordersLargeShortAndEqualVersions(String range, String versions, String highest) throws GitException {
        assertThat(SemverRange.parse(range).highest(List.of(versions.split(" "))))
                .extracting(Version::text)
                .containsExactly(highest.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "latest",
                ">=",
                "1.2.3.4",
                "1.x ||",
                ">=1.0.0 and <2",
                "99999999999999999999",
                "1.0.0-01",
                "1.0.0-a..b"
            })
    void refusesWhatIsNoRange(String range) {
        assertThatThrownBy(() -> SemverRange.parse(range)).hasMessageContaining("is not a semver range");
    }
}
