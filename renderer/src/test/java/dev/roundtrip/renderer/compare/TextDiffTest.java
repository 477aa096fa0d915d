package dev.roundtrip.renderer.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextDiffTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            db://shop:abc@host/db           | db://shop:xyz@host/db            | [abc]
            sum 7f3a91                      | sum 7f3b02                       | [7f3a91]
            key=YWJjZA== next               | key=eHl6dw== next                | [YWJjZA==]
            {"a":"one","name":"n","b":"x!"} | {"a":"t-wo","name":"n","b":"y!"} | [one, x!]
            pass: correct horse             | pass: dpssfdu ipstf              | [correct horse]
            a b                             | a longer b                       | []
            """)
    void onlyWholeWordsThatDifferAreSecret(String text, String other, String parts) {
        assertThat(TextDiff.differing(text, other)).hasToString(parts);
    }

    @Test
    void aLongFileKeepsAllButItsSecrets() {
        String lines = IntStream.range(0, 20_000)
                .mapToObj(i -> "option" + i + " = on\n")
                .collect(Collectors.joining());
        assertThat(TextDiff.differing("a = first\n" + lines + "b = last", "a = x y z\n" + lines + "b = other"))
                .containsExactly("first", "last");
    }
}
