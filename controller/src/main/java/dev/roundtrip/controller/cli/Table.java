package dev.roundtrip.controller.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Columns aligned as kubectl aligns them. */
final class Table {
    private static final int GAP = 3;

    private final List<List<String>> rows = new ArrayList<>();

    Table(List<String> headings) {
        row(headings);
    }

    /** An empty cell shows as a dash, so that tools which split on spaces keep count. */
    void row(List<String> cells) {
        rows.add(cells.stream()
                .map(Terminal::clean)
                .map(cell -> cell.isEmpty() ? "-" : cell)
                .toList());
    }

    void print(Terminal terminal) {
        int[] widths = IntStream.range(0, rows.getFirst().size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(row.get(column))
                        .repeat(' ', widths[column] - row.get(column).length() + GAP);
            }
            terminal.line(line.toString().stripTrailing());
        }
    }
}
