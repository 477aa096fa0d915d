package dev.roundtrip.renderer.helm;

import dev.roundtrip.renderer.chart.ChartFiles;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Searches a chart's templates and default values. They are public to anyone who has the chart. */
final class ChartWords {
    private static final Pattern LOOKUP = Pattern.compile("[\\s({]lookup\\s+[\"$.(]");
    private static final Pattern RANDOM = Pattern.compile("\\b(?:rand[ABN][a-zN]|uuidv4|gen[CPS][Aeir])");
    private static final Pattern CHOICES = Pattern.compile("\"enum\"\\s*+:\\s*+\\[([^\\]]*+)");
    private static final Pattern COMPARISON = Pattern.compile("[\\s({](?:eq|ne|has|contains)\\s");

    private final ChartFiles chart;
    private final List<String> texts;

    ChartWords(ChartFiles chart) {
        this.chart = chart;
        this.texts = chart.templatesAndDefaults().map(chart::text).toList();
    }

    /** Whether {@code value} occurs in them, other than inside a longer word. */
    boolean contains(String value) {
        String word = value.strip();
        for (String text : texts) {
            for (int at = text.indexOf(word); at >= 0 && at < text.length(); at = text.indexOf(word, at + 1)) {
                if (!isInWord(text, at - 1) && !isInWord(text, at + word.length())) {
                    return true;
                }
            }
        }
        return false;
    }

    boolean looksUp() {
        return texts.stream().anyMatch(text -> LOOKUP.matcher(text).find());
    }

    boolean generates() {
        return texts.stream().anyMatch(text -> RANDOM.matcher(text).find());
    }

    /** Whether the word selects a mode: a template compares something with it, or a schema lists it in an enum. */
    boolean branchesOn(String word) {
        String quoted = '"' + word + '"';
        return chart.charts().stream()
                        .anyMatch(prefix -> CHOICES.matcher(chart.text(prefix + "values.schema.json"))
                                .results()
                                .anyMatch(choices -> choices.group(1).contains(quoted)))
                || texts.stream()
                        .filter(text -> text.contains(quoted))
                        .flatMap(String::lines)
                        .anyMatch(line -> line.contains(quoted)
                                && COMPARISON.matcher(line).find());
    }

    boolean readsCapabilities() {
        return texts.stream().anyMatch(text -> text.contains(".Capabilities."));
    }

    /** The texts that an error message may quote: templates, default values, file names, metadata and schemas. */
    Stream<String> quotable() {
        Stream<String> described = chart.charts().stream()
                .flatMap(prefix -> Stream.of(prefix + "Chart.yaml", prefix + "values.schema.json"))
                .map(chart::text);
        return Stream.of(
                        texts.stream(),
                        described,
                        chart.files().keySet().stream().map(chart::displayPath))
                .flatMap(some -> some);
    }

    private static boolean isInWord(String text, int at) {
        return at >= 0 && at < text.length() && Character.isLetterOrDigit(text.charAt(at));
    }
}
