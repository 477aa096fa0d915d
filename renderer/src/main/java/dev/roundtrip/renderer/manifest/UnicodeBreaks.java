package dev.roundtrip.renderer.manifest;

import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * kubectl follows YAML 1.1, where U+0085, U+2028 and U+2029 end a line and the last two stay in a value. The parser
 * follows 1.2, where they are ordinary characters, so it is given a line feed behind a private-use stand-in.
 */
final class UnicodeBreaks {
    private static final String LINE = Character.toString(0x10FFFC);
    private static final String PARAGRAPH = Character.toString(0x10FFFD);
    private static final String STAND_IN = "([" + LINE + PARAGRAPH + "])";
    private static final Pattern IN_BLOCK = Pattern.compile(STAND_IN + "\n");
    private static final Pattern IN_FOLDED_BLOCK = Pattern.compile(STAND_IN + "[ \n]");
    private static final Pattern IN_FLOW = Pattern.compile("(?<![ \t])[ \t]*+" + STAND_IN + " ?");
    private static final Pattern AT_END = Pattern.compile("(?<![ \t])[ \t]*+" + STAND_IN + "\\z");

    private UnicodeBreaks() {}

    static boolean occurIn(String source) {
        return source.indexOf(0x85) >= 0 || source.indexOf(0x2028) >= 0 || source.indexOf(0x2029) >= 0;
    }

    static String toLineFeeds(String source) {
        return source.replace('\u0085', '\n').replace("\u2028", LINE + "\n").replace("\u2029", PARAGRAPH + "\n");
    }

    static String restore(ScalarEvent scalar) {
        Pattern folding = scalar.isLiteral() ? IN_BLOCK : scalar.isFolded() ? IN_FOLDED_BLOCK : IN_FLOW;
        return folding.matcher(AT_END.matcher(scalar.getValue()).replaceAll(""))
                .replaceAll("$1")
                .replace(LINE, "\u2028")
                .replace(PARAGRAPH, "\u2029");
    }
}
