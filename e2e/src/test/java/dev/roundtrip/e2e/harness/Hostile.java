package dev.roundtrip.e2e.harness;

import java.util.List;

/** Text that JSON, YAML, JSON pointers, field paths, commit messages or the API server treat specially. */
public final class Hostile {
    public static final List<String> TEXTS = List.of(
            "https://shop.test/?a=1&b=2",
            "<b>x</b> -> y",
            "line\u2028and\u2029paragraph",
            "bell\u0007 back\b feed\f escape\u001b[0m unit\u001f",
            "delete\u007f next\u0085 space\u00a0 mark\ufeff",
            "\ud83d\ude00 \u65e5\u672c\u8a9e \u0440\u0443\u0441 \u0639\u0631\u0628\u064a e\u0301",
            "~0 ~1 a/b.c [x=\"y\"] 'z' \\ \\u0026",
            "two\nlines\r\n\tand a tab ",
            ": # %s $1 * `|",
            "{\"word\": \"and another\"}, ".repeat(1000));

    private Hostile() {}
}
