package dev.roundtrip.controller.redaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.writeback.origin.ValueLine;
import java.util.stream.LongStream;
import tools.jackson.core.JacksonException;

/**
 * Hashes the values that one file contains literally: each alone, and each together with its key. It reads plain text
 * and not YAML, because templates, {@code .env} files and a generator's inputs contain values too.
 */
final class FileLiterals {
    private static final String FLOW = "{}[],";

    private final LongStream.Builder hashes = LongStream.builder();
    private String key = "";
    private String previous = "";

    private FileLiterals() {}

    static long[] of(String path, byte[] content) {
        String text = new String(content, UTF_8);
        FileLiterals literals = new FileLiterals();
        if (text.indexOf('\0') < 0) {
            ValueLine.eachOf(text, literals::line);
            if (text.contains(">\n") || text.contains(">-\n")) {
                literals.folded(path, content);
            }
        }
        return literals.hashes.build().sorted().distinct().toArray();
    }

    static long pair(String name, String value) {
        return ValueLine.hash(name) * 0x9E3779B97F4A7C15L + ValueLine.hash(value);
    }

    /** A folded YAML scalar has a value that appears on no line of the file, so the file has to be parsed. */
    private void folded(String path, byte[] content) {
        try {
            YamlReader.each(
                    path,
                    content,
                    document -> ValueLine.eachIn(document.value(), line -> hashes.add(ValueLine.hash(line.text()))));
        } catch (YamlException _) {
            // A template is not valid YAML. Its lines have already been hashed as text.
        }
    }

    private void line(String line) {
        hashes.add(ValueLine.hash(line));
        String rest = line;
        for (int depth = 0; depth < 4 && rest.startsWith("- "); depth++) {
            rest = rest.substring(2).strip();
        }
        String value = entry(rest);
        if (value.startsWith("{") || value.startsWith("[") || value.endsWith(",") || value.endsWith("}")) {
            flow(rest);
        }
    }

    /** Splits YAML's flow style or JSON at the brackets and commas that are not in quotes. */
    private void flow(String text) {
        int start = 0;
        char quote = 0;
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : ',';
            if (quote != 0) {
                i += quote == '"' && c == '\\' ? 1 : 0;
                quote = c == quote ? 0 : quote;
            } else if (c == '"' || c == '\'') {
                quote = c;
            } else if (FLOW.indexOf(c) >= 0) {
                entry(text.substring(start, i).strip());
                start = i + 1;
            }
        }
    }

    /** Hashes {@code key: value}, {@code key:} or a value alone, and returns the value as it is written. */
    private String entry(String text) {
        int colon = text.endsWith(":") && !text.contains(": ") ? text.length() - 1 : text.indexOf(": ");
        if (colon < 0 && text.contains("\":")) {
            colon = text.indexOf("\":") + 1;
        }
        if (colon < 0 || isQuoted(text)) {
            value(text);
        }
        if (colon < 0) {
            return text;
        }
        key = unquoted(text.substring(0, colon).strip());
        hashes.add(ValueLine.hash(key));
        String value = text.substring(colon + 1).strip();
        value(value);
        return value;
    }

    private void value(String written) {
        int comment = written.indexOf(" #");
        String value = unquoted(
                comment < 0 || isQuoted(written)
                        ? written
                        : written.substring(0, comment).strip());
        ValueLine.eachOf(value, line -> {
            add(key, line);
            hashes.add(pair(previous, line));
            previous = line;
            int equals = line.indexOf('=');
            if (equals > 0) {
                String name = line.substring(0, equals).strip();
                hashes.add(ValueLine.hash(name));
                add(name, line.substring(equals + 1).strip());
                add(name, unquoted(line.substring(equals + 1).strip()));
            }
        });
    }

    private void add(String name, String value) {
        hashes.add(ValueLine.hash(value));
        hashes.add(pair(name, value));
    }

    private static boolean isQuoted(String text) {
        return text.length() > 1
                && (text.charAt(0) == '"' || text.charAt(0) == '\'')
                && text.charAt(text.length() - 1) == text.charAt(0);
    }

    /** The name in a {@link ValueLine#setting}. */
    static String nameOf(String setting) {
        String name = setting.strip();
        return unquoted(
                name.substring(name.startsWith("- ") ? 2 : 0, name.length() - 1).strip());
    }

    static String unquoted(String text) {
        if (!isQuoted(text)) {
            return text;
        }
        String inside = text.substring(1, text.length() - 1);
        if (text.charAt(0) == '\'') {
            return inside.replace("''", "'");
        }
        try {
            return inside.indexOf('\\') < 0 ? inside : Json.parse(text).asString(inside);
        } catch (JacksonException _) {
            return inside;
        }
    }
}
