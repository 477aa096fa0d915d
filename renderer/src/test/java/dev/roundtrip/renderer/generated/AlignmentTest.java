package dev.roundtrip.renderer.generated;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlignmentTest {
    private static final String RANDOM = "Rnd0mRnd0m";

    /** A star is the random part, and a semicolon ends a line. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                        | any thing;at all                  | any thing;at all
            db://new:*@two/db        | db://old:Kept1Kept1@one/db        | Kept1Kept1
            db://new:*@two/db        | db://old:short@one/db             | short
            db://shop:*@one/db       | db://shop:p@ss@one/db             | p@ss
            db://shop:*@two/db       | db://shop:Kept1Kept1!more@one/db  | Kept1Kept1!more
            pw=*&sslmode=verify-full | pw=Kept1Kept1&a&sslmode=verify-full | Kept1Kept1
            {"h":"two","k":"*"}      | {"h":"one","k":"a\\"b"}            | a\\"b
            cat:other;ann:*;         | ann:Kept1Kept1;cat:Other1Oth1;    | Kept1Kept1
            password=*;              | password=by hand;extra=1;         | by hand
            pw: "*"                  | <auth key='Kept1Kept1'/>          | Kept1Kept1
            user=postgresql;pw=*     | user=postgresql                   |
            size: 1;cookie: *;end: 1 | size: 1;timeout: 30;end: 1        |
            a=*;b=Other1Oth1         | b=Other1Oth1;a=Kept1Kept1         | Kept1Kept1
            """)
    void findsWhatStandsInThePlaceOfTheRandomPart(String rendered, String live, String expected) {
        String found = Alignment.counterparts(
                        rendered.replace("*", RANDOM).replace(';', '\n'),
                        List.of(RANDOM),
                        live.replace(';', '\n'),
                        Set.of())
                .get(RANDOM);
        assertThat(found == null ? null : found.replace('\n', ';')).isEqualTo(expected);
    }
}
