package dev.roundtrip.controller.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value that is spelled otherwise is still undone, but only by resource version, which a busy object outruns. */
class GoJsonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "a&b<c>"                   | "a\\u0026b\\u003cc\\u003e"
            "\\u2028\\u2029"           | "\\u2028\\u2029"
            "\\u001F\\u0008\\u000C\\n" | "\\u001f\\b\\f\\n"
            "\\/\\"\\\\\\u00e9"        | "/\\"\\\\é"
            "\\ud83d\\ude00"           | "😀"
            {"<": [true, null, {}]}    | {"\\u003c":[true,null,{}]}
            1.0                        | 1
            1e3                        | 1000
            0.000001                   | 0.000001
            1.5e-7                     | 1.5e-7
            1e20                       | 100000000000000000000
            -1e21                      | -1e+21
            9007199254740993           | 9007199254740993
            """)
    void aValueIsSpelledAsGoSpellsIt(String json, String inGo) {
        assertThat(GoJson.print(Json.parse(json))).isEqualTo(inGo);
    }
}
