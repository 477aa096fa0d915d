package dev.roundtrip.renderer.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class GlobTest {
    @Property(seed = "1", tries = 3000)
    void agreesWithARegularExpression(
            @ForAll @Chars({'a', '.', '*'}) @StringLength(max = 5) String pattern,
            @ForAll @Chars({'a', '.', 'b'}) @StringLength(max = 5) String text) {
        assertThat(Glob.matches(pattern, text))
                .isEqualTo(text.matches(pattern.replace(".", "\\.").replace("*", ".*")));
    }
}
