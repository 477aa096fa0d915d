package dev.roundtrip.renderer;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a chart spells out in its templates and default values. Anyone who has the chart knows it. */
final class ChartWords {
    private static final Pattern LOOKUP = Pattern.compile("[\\s({]lookup\\s+[\"$.(]");

    private final ChartFiles chart;
    private final List<String> texts;

    ChartWords(ChartFiles chart) {
        this.chart = chart;
        this.texts = Stream.concat(
                        chart.templates().stream(), chart.charts().stream().map(prefix -> prefix + "values.yaml"))
                .map(chart::text)
                .toList();
    }

    /** Whether {@code value} stands there as a whole, and not merely inside a longer word. */
    boolean spells(String value) {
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

    boolean readsCapabilities() {
        return texts.stream().anyMatch(text -> text.contains(".Capabilities."));
    }

    /** All of the chart that an error message may quote: those texts, and its files' names, metadata and schemas. */
    Stream<String> quotable() {
        Stream<String> described = chart.charts().stream()
                .flatMap(prefix -> Stream.of(prefix + "Chart.yaml", prefix + "values.schema.json"))
                .map(chart::text);
        return Stream.of(
                        texts.stream(),
                        described,
                        chart.files().keySet().stream().map(chart::shown))
                .flatMap(some -> some);
    }

    private static boolean isInWord(String text, int at) {
        return at >= 0 && at < text.length() && Character.isLetterOrDigit(text.charAt(at));
    }
}
