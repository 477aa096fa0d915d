package dev.roundtrip.e2e.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The results, as Markdown. Each row is also shown on standard error as it comes. */
final class Table {
    private final List<String> rows =
            new ArrayList<>(List.of("| Measure | Result | Target | Met |", "|---|---|---|---|"));

    void note(String measure, Object result) {
        add(measure, result, "", "");
    }

    void check(String measure, Object result, String target, boolean met) {
        add(measure, result, target, met ? "yes" : "**no**");
    }

    void atMost(String measure, double ratio, double limit) {
        check(measure, times(ratio), "at most " + times(limit), ratio <= limit);
    }

    void atLeast(String measure, double ratio, double limit) {
        check(measure, times(ratio), "at least " + times(limit), ratio >= limit);
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, ratio < 10 ? "%.2f ×" : "%.0f ×", ratio);
    }

    private void add(String measure, Object result, String target, String met) {
        rows.add("| %s | %s | %s | %s |".formatted(measure, result, target, met));
        System.err.println(rows.getLast());
    }

    @Override
    public String toString() {
        return String.join("\n", rows);
    }
}
