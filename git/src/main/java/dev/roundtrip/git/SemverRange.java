package dev.roundtrip.git;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A range as Masterminds/semver reads it, and so Flux and Helm. The Java libraries read npm's ranges, which lack commas
 * and {@code !=}, admit prereleases by another rule, and hold no number as large as a timestamp.
 */
public final class SemverRange {
    private static final int LONGEST = 512;
    private static final String PART = "(\\d++|[xX*])";
    private static final Pattern TERM = Pattern.compile("\\G[\\s,]*+(!=|>=|=>|<=|=<|~>|[=<>~^]|)\\s*+v?" + PART
            + "(?:\\." + PART + ")?(?:\\." + PART + ")?((?:[-+][0-9A-Za-z.+-]++)?)(?=[\\s,]|$)");

    private final String text;
    private final Predicate<Version> test;

    private SemverRange(String text, Predicate<Version> test) {
        this.text = text;
        this.test = test;
    }

    public static SemverRange parse(String range) throws GitException {
        if (range.length() > LONGEST) {
            throw new GitException("A semver range may have " + LONGEST + " characters. Shorten it.");
        }
        Predicate<Version> any = _ -> false;
        for (String alternative : range.split("\\|\\|", -1)) {
            any = any.or(allOf(
                            alternative.strip().replaceAll("(?<![^\\s,])([^\\s,]++)\\s++-\\s++([^\\s,]+)", ">=$1 <=$2"))
                    .orElseThrow(() -> new GitException("\"" + range
                            + "\" is not a semver range. Write one such as 1.x, ^1.2.0 or \">=1.0.0 <2.0.0\".")));
        }
        return new SemverRange(range.strip(), any);
    }

    public boolean matches(String version) {
        return Version.parse(version).filter(test).isPresent();
    }

    /**
     * The highest of {@code versions} in the range. There are several if they differ only in spelling or in build
     * metadata, and then the highest build number comes first. A range that is one build gives only that build.
     */
    public List<Version> highest(Collection<String> versions) {
        String build = Version.parse(text).map(Version::build).orElse("");
        List<Version> admitted = versions.stream()
                .flatMap(version -> Version.parse(version).stream())
                .filter(test)
                .filter(version -> build.isEmpty() || version.build().equals(build))
                .toList();
        if (admitted.isEmpty()) {
            return List.of();
        }
        Version top = Collections.max(admitted, Version.PRECEDENCE);
        return admitted.stream()
                .filter(version -> Version.PRECEDENCE.compare(version, top) == 0)
                .sorted(Version.BUILD_ORDER.reversed())
                .toList();
    }

    private static Optional<Predicate<Version>> allOf(String terms) {
        Predicate<Version> all = _ -> true;
        boolean prereleases = false;
        int end = 0;
        for (Matcher term = TERM.matcher(terms); term.find(); end = term.end()) {
            List<String> given = new ArrayList<>();
            for (int group = 2;
                    group <= 4 && term.group(group) != null && term.group(group).matches("\\d+");
                    group++) {
                given.add(term.group(group));
            }
            Optional<Version> lowest = Version.parse((given.isEmpty() ? "0" : String.join(".", given)) + term.group(5));
            if (lowest.isEmpty()) {
                return Optional.empty();
            }
            prereleases |= !lowest.get().prerelease().isEmpty();
            all = all.and(term(term.group(1), lowest.get(), given.size()));
        }
        if (end == 0 || end < terms.length()) {
            return Optional.empty();
        }
        return Optional.of(
                prereleases ? all : all.and(version -> version.prerelease().isEmpty()));
    }

    /** {@code given} counts the numbers that were written; the rest are wildcards. */
    private static Predicate<Version> term(String operator, Version lowest, int given) {
        Predicate<Version> atLeast = version -> Version.PRECEDENCE.compare(version, lowest) >= 0;
        Predicate<Version> equal = given == 3
                ? version -> Version.PRECEDENCE.compare(version, lowest) == 0
                : atLeast.and(startsLike(lowest, given));
        int zeros = (int) IntStream.range(0, 3)
                .takeWhile(index -> lowest.number(index).signum() == 0)
                .count();
        // Masterminds/semver reads ~0.0.0 as any version.
        int fixedByTilde = given == 3 && zeros == 3 ? 0 : Math.min(given, 2);
        return switch (operator) {
            case "!=" ->
                startsLike(lowest, given)
                        .and(version -> given < 2 || version.prerelease().equals(lowest.prerelease()))
                        .negate();
            case ">=", "=>" -> atLeast;
            case ">" -> atLeast.and(equal.negate());
            case "<" -> atLeast.negate();
            case "<=", "=<" -> atLeast.negate().or(equal);
            case "~", "~>" -> atLeast.and(startsLike(lowest, fixedByTilde));
            case "^" -> atLeast.and(startsLike(lowest, Math.min(given, zeros + 1)));
            default -> equal;
        };
    }

    private static Predicate<Version> startsLike(Version other, int numbers) {
        return version -> IntStream.range(0, numbers)
                .allMatch(index -> version.number(index).equals(other.number(index)));
    }
}
