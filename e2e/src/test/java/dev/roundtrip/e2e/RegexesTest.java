package dev.roundtrip.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Tries every regular expression of the product on long, repetitive texts that are made of its own pieces. None may
 * overflow the stack, or read a text more often the longer that is.
 */
class RegexesTest {
    private static final List<String> MODULES = List.of("git", "renderer", "writeback", "controller");
    private static final String LITERAL = "\"(?:[^\"\\\\\\n]|\\\\.)*+\"";
    private static final String LITERALS = "\\s*+(" + LITERAL + "(?:\\s*+\\+\\s*+" + LITERAL + ")*+)\\s*+[,)]";
    private static final Pattern INLINE = Pattern.compile(
            "(?:(?<!Glob)\\.(matches|replaceAll|replaceFirst|split)|(?<!=\\s{1,20})Pattern\\.compile)\\(" + LITERALS);
    private static final Pattern CONSTANT = Pattern.compile("static final Pattern ");
    private static final Pattern PIECE = Pattern.compile("\\\\([^\\w])|\\\\.|\\{[0-9,]++}|([\\w/:@=<>\"' ,;#%&~!-]++)");
    private static final List<String> USUAL =
            List.of("a", "A", "0", " ", "\n", "-", ".", "/", ":", "a ", "a.", "1s", "\\");

    private static final int SHORT = 300;
    private static final int LONG = 2500;

    /** Far less than a thread has, so that a short text is enough to show a recursion. */
    private static final int STACK = 150_000;

    /** @param anchored whether it is only ever tried at the start of a text */
    private record Regex(String where, Pattern pattern, boolean anchored) {}

    @Test
    void noneOverflowsTheStackOrTakesQuadraticTime() throws Exception {
        List<Regex> all = new ArrayList<>();
        for (String module : MODULES) {
            Path root = Path.of("..", module, "src/main/java");
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    all.addAll(regexesIn(
                            root.relativize(file)
                                    .toString()
                                    .replace(".java", "")
                                    .replace('/', '.'),
                            Files.readString(file)));
                }
            }
        }
        assertThat(all).hasSizeGreaterThan(200);
        List<String> faults = faultsOf(all);
        assertThat(faults).withFailMessage("%s", String.join("\n", faults)).isEmpty();
    }

    @Test
    void bothKindsOfFaultAreFound() throws Exception {
        assertThat(faultsOf(List.of(
                        new Regex("words", Pattern.compile("[!-~]+( [!-~]+)*"), true),
                        new Regex("slashes", Pattern.compile("/+$"), false),
                        new Regex("mended", Pattern.compile("(?<!/)/++$"), false))))
                .satisfiesExactly(
                        fault -> assertThat(fault).startsWith("words overflows"),
                        fault -> assertThat(fault).startsWith("slashes is quadratic"));
    }

    private static List<Regex> regexesIn(String className, String source) throws ReflectiveOperationException {
        String name = className.substring(className.lastIndexOf('.') + 1);
        List<Regex> found = new ArrayList<>();
        for (MatchResult use : INLINE.matcher(source).results().toList()) {
            if (String.valueOf(use.group(1)).startsWith("replace")
                    && use.group().endsWith(")")) {
                // With one argument it is a matcher's method, and the literal is the replacement.
                continue;
            }
            String regex = Pattern.compile(LITERAL)
                    .matcher(use.group(2))
                    .results()
                    .map(literal -> literal.group().substring(1, literal.group().length() - 1))
                    // Java's escape of a code point becomes the regex's.
                    .map(text -> text.replaceAll("(?<!\\\\)\\\\(?=u)", "$0$0").translateEscapes())
                    .collect(Collectors.joining());
            found.add(new Regex(name, Pattern.compile(regex), "matches".equals(use.group(1))));
        }
        if (CONSTANT.matcher(source).find()) {
            Class<?> type = Class.forName(className);
            for (Class<?> each : type.getNestMembers()) {
                for (Field field : each.getDeclaredFields()) {
                    if (Modifier.isStatic(field.getModifiers()) && field.getType() == Pattern.class) {
                        field.setAccessible(true);
                        found.add(new Regex(
                                name + "." + field.getName(),
                                (Pattern) field.get(null),
                                isAnchored(field.getName(), source)));
                    }
                }
            }
        }
        return found;
    }

    /** Goes by the first verb after each use, which may be called on a variable a few lines on. */
    private static boolean isAnchored(String constant, String source) {
        String use = "(?:\\b" + constant + "(?=\\s*+\\.(?!pattern)[a-z]|::)|\\(" + constant + "(?=[,)]))";
        String anchored =
                "\\s*+\\.(?:asMatchPredicate|matcher\\((?:(?![.:](?:find|results|replace(?:All|First))\\b).)*?[.:](?:matches|lookingAt)\\b)";
        return !Pattern.compile(use + "(?!" + anchored + ")", Pattern.DOTALL)
                .matcher(source)
                .find();
    }

    private static List<String> faultsOf(List<Regex> regexes) throws Exception {
        FutureTask<List<String>> task = new FutureTask<>(
                () -> regexes.stream().flatMap(regex -> faultOf(regex).stream()).toList());
        Thread.ofPlatform().stackSize(STACK).start(task);
        return task.get();
    }

    private static Optional<String> faultOf(Regex regex) {
        List<String> pieces = PIECE.matcher(regex.pattern().pattern())
                .results()
                .map(piece -> piece.group(1) != null ? piece.group(1) : piece.group(2))
                .filter(Objects::nonNull)
                .toList();
        Set<String> starts = new LinkedHashSet<>(List.of("", "a"));
        Set<String> units = new LinkedHashSet<>(USUAL);
        for (int i = 0; i < Math.min(pieces.size(), 12); i++) {
            units.add(pieces.get(i));
            units.add(pieces.get(i) + "a");
            if (i < 3) {
                starts.add(String.join("", pieces.subList(0, i + 1)));
                units.add(String.join("", pieces.subList(0, i + 1)));
            }
        }
        for (String start : starts) {
            for (String unit : units) {
                String fault = tryOn(regex, start, unit);
                if (!fault.isEmpty()) {
                    return Optional.of("%s %s on %s followed by many %s: %s"
                            .formatted(regex.where(), fault, Json.string(start), Json.string(unit), regex.pattern()));
                }
            }
        }
        return Optional.empty();
    }

    private static String tryOn(Regex regex, String start, String unit) {
        try {
            Text first = read(regex, start, unit, SHORT, Long.MAX_VALUE);
            if (!first.deep
                    && (first.steps < 8L * SHORT
                            || read(regex, start, unit, SHORT / 2, Long.MAX_VALUE).steps > first.steps / 3)) {
                return "";
            }
            long steps = read(regex, start, unit, LONG, 2000L * LONG).steps;
            read(regex, start, unit, 2 * LONG, 3 * steps);
            return "";
        } catch (StackOverflowError _) {
            return "overflows the stack";
        } catch (CancellationException _) {
            return "is quadratic";
        }
    }

    private static Text read(Regex regex, String start, String unit, int length, long mostSteps) {
        Text text = new Text(
                start + unit.repeat(length / unit.length()) + "\u0001\n\u0001", Math.min(mostSteps, 2000L * length));
        Matcher matcher = regex.pattern().matcher(text);
        if (regex.anchored()) {
            matcher.matches();
        } else {
            while (matcher.find()) {
                text.steps++;
            }
        }
        return text;
    }

    /** Counts how often it is read. */
    private static final class Text implements CharSequence {
        private final String text;
        private final long mostSteps;
        long steps;

        /** Whether the matcher had recursed far when it came to the middle of a short text. */
        boolean deep;

        Text(String text, long mostSteps) {
            this.text = text;
            this.mostSteps = mostSteps;
        }

        @Override
        public char charAt(int at) {
            if (++steps > mostSteps) {
                throw new CancellationException();
            }
            if (steps == SHORT) {
                deep = StackWalker.getInstance()
                        .walk(frames -> frames.skip(80).findAny().isPresent());
            }
            return text.charAt(at);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int from, int to) {
            return text.subSequence(from, to);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
