package dev.roundtrip.controller.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual, as tests read and renew it. */
public record Page(Path file) {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern GENERATED = Pattern.compile("(?s)<!-- generated: (\\S+) -->\n.*?<!-- end -->");
    private static final Pattern FENCED = Pattern.compile("(?ms)^ *```.*?\n(.*?)^ *```$");
    private static final Pattern SPAN = Pattern.compile("`([^`]+)`");

    private static final Pattern LITERAL = Pattern.compile("""
            (?<![^\\s(])
            (?: roundtrip\\x20[a-z]+ (?:\\x20NAME)? (?:\\x20--[a-z-]+)?  # a command
              | (?<=key\\x20) [a-z]+ (?=\\x20(?:holds|is))              # a Secret's key
              | (?: --[a-z] | -[a-zA-Z]\\b | [.~:][\\w/]                # a flag, a path or a port
                  | [^\\s(]* [*<>{\\[_/@=]                              # marks that no plain word has
                  | [a-z]+ (?:[A-Z]|\\.[a-z])                           # a field
                ) \\S*?
            ) (?= (?:'s)? [.,;:)]* (?:\\s|$) )
            """, Pattern.COMMENTS);

    public static Page named(String name) {
        return new Page(ROOT.resolve("docs").resolve(name));
    }

    /** The README and all of {@code docs/}. */
    public static List<Page> all() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), files.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .map(Page::new)
                    .toList();
        }
    }

    /** A row of a table, from text that was not written as Markdown. */
    public static String row(String... cells) {
        return Stream.of(cells).map(cell -> cell.replace("|", "\\|") + " |").reduce("|", (a, b) -> a + " " + b) + "\n";
    }

    /** Help text as Markdown. Flags, paths, field names and whatever Markdown would take for markup become code. */
    public static String prose(String help) {
        return LITERAL.matcher(help).replaceAll("`$0`");
    }

    public String text() {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The content of each fenced block and each span of code. */
    public List<String> code() {
        return Stream.concat(
                        FENCED.matcher(text()).results(),
                        SPAN.matcher(withoutBlocks()).results())
                .map(match -> match.group(1))
                .toList();
    }

    String withoutBlocks() {
        return FENCED.matcher(text()).replaceAll("");
    }

    String withoutCode() {
        return SPAN.matcher(withoutBlocks()).replaceAll("");
    }

    /** Holds the page's generated parts to {@code parts}, by name. With {@code -Droundtrip.renew}, writes them first. */
    public void assertGenerated(Map<String, String> parts) throws IOException {
        List<String> marked = new ArrayList<>();
        String fresh = GENERATED.matcher(text()).replaceAll(match -> {
            marked.add(match.group(1));
            return Matcher.quoteReplacement("<!-- generated: %s -->\n%s\n<!-- end -->"
                    .formatted(match.group(1), parts.getOrDefault(match.group(1), "")));
        });
        assertThat(marked)
                .as("In %s, the names in the pairs of lines <!-- generated: NAME --> and <!-- end -->", this)
                .containsExactlyInAnyOrderElementsOf(parts.keySet());
        if (Boolean.getBoolean("roundtrip.renew")) {
            Files.writeString(file, fresh);
        }
        assertThat(text())
                .withFailMessage("%s is stale. Run: e2e/test '*ReferenceTest' -Droundtrip.renew=true", this)
                .isEqualTo(fresh);
    }

    @Override
    public String toString() {
        return ROOT.relativize(file).toString();
    }
}
