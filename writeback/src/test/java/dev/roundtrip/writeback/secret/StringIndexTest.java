package dev.roundtrip.writeback.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StringIndexTest {
    @Property(seed = "1", tries = 200)
    void itFindsWhatSearchingForEachStringWould(@ForAll long seed) {
        Random random = new Random(seed);
        String text = text(random, 300);
        StringIndex<String> index = new StringIndex<>();
        Set<String> expected = new HashSet<>();
        for (int count = random.nextInt(200); count > 0; count--) {
            String word = text(random, 1 + random.nextInt(9));
            index.add(word, word);
            for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
                expected.add(at + " " + (at + word.length()) + " " + word);
            }
        }

        List<String> found = new ArrayList<>();
        index.findIn(text, (from, to, value) -> found.add(from + " " + to + " " + value));

        assertThat(found).hasSameSizeAs(expected);
        assertThat(Set.copyOf(found)).isEqualTo(expected);
    }

    private static String text(Random random, int length) {
        StringBuilder text = new StringBuilder();
        random.ints(length, 0, 3).forEach(i -> text.append("abé".charAt(i)));
        return text.toString();
    }
}
