package dev.roundtrip.git;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.semver4j.Semver;

/**
 * A range as Masterminds/semver reads it, and so Flux and Helm. The library's own ranges are npm's, which lack commas
 * and {@code !=}, admit prereleases by another rule, and read a typing error as a range that matches nothing.
 */
public final class SemverRange {
    private static final String PART = "(\\d{1,9}|[xX*])";
    private static final String IDENTIFIERS = "[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*";
    private static final Pattern TERM = Pattern.compile("\\G[\\s,]*(!=|>=|=>|<=|=<|~>|[=<>~^]|)\\s*v?" + PART + "(?:\\."
            + PART + ")?(?:\\." + PART + ")?(-" + IDENTIFIERS + ")?(?:\\+" + IDENTIFIERS + ")?(?=[\\s,]|$)");
    private static final Pattern TAG = Pattern.compile("v?0*(\\d{1,9})\\.0*(\\d{1,9})\\.0*(\\d{1,9})([-+].*|)");

    private final Predicate<Semver> test;

    private SemverRange(Predicate<Semver> test) {
        this.test = test;
    }

    public static SemverRange parse(String range) throws GitException {
        Predicate<Semver> any = _ -> false;
        for (String alternative : range.split("\\|\\|", -1)) {
            any = any.or(allOf(alternative.strip().replaceAll("([^\\s,]+)\\s+-\\s+([^\\s,]+)", ">=$1 <=$2"))
                    .orElseThrow(() -> new GitException("\"" + range
                            + "\" is not a semver range. Write one such as 1.x, ^1.2.0 or \">=1.0.0 <2.0.0\".")));
        }
        return new SemverRange(any);
    }

    /** Tags that differ only in prefix or build metadata are ordered by name. */
    public Optional<String> highest(Collection<String> tags) {
        return tags.stream()
                .flatMap(tag -> version(tag).filter(test).map(version -> Map.entry(version, tag)).stream())
                .max(Map.Entry.<Semver, String>comparingByKey()
                        .thenComparing(Map.Entry::getValue, Comparator.naturalOrder()))
                .map(Map.Entry::getValue);
    }

    private static Optional<Semver> version(String tag) {
        Matcher matcher = TAG.matcher(tag);
        return matcher.matches()
                ? Optional.ofNullable(Semver.parse(matcher.replaceFirst("$1.$2.$3$4")))
                : Optional.empty();
    }

    private static Optional<Predicate<Semver>> allOf(String terms) {
        Predicate<Semver> all = _ -> true;
        boolean prereleases = false;
        int end = 0;
        for (Matcher term = TERM.matcher(terms); term.find(); end = term.end()) {
            List<Integer> given = new ArrayList<>();
            for (int group = 2;
                    group <= 4 && term.group(group) != null && term.group(group).matches("\\d+");
                    group++) {
                given.add(Integer.parseInt(term.group(group)));
            }
            String prerelease = term.group(5) == null ? "" : term.group(5);
            Semver lowest = Semver.parse(part(given, 0) + "." + part(given, 1) + "." + part(given, 2) + prerelease);
            if (lowest == null) {
                return Optional.empty();
            }
            prereleases |= !prerelease.isEmpty();
            all = all.and(term(term.group(1), lowest, given.size()));
        }
        if (end == 0 || end < terms.length()) {
            return Optional.empty();
        }
        return Optional.of(
                prereleases ? all : all.and(version -> version.getPreRelease().isEmpty()));
    }

    private static int part(List<Integer> given, int index) {
        return index < given.size() ? given.get(index) : 0;
    }

    /** {@code given} counts the numbers that were written; the rest are wildcards. */
    private static Predicate<Semver> term(String operator, Semver lowest, int given) {
        Predicate<Semver> atLeast = version -> version.compareTo(lowest) >= 0;
        Predicate<Semver> equal =
                given == 3 ? version -> version.compareTo(lowest) == 0 : atLeast.and(startsLike(lowest, given));
        int fixedByCaret = lowest.getMajor() > 0 ? 1 : lowest.getMinor() > 0 ? 2 : 3;
        return switch (operator) {
            case "!=" -> equal.negate();
            case ">=", "=>" -> atLeast;
            case ">" -> atLeast.and(equal.negate());
            case "<" -> atLeast.negate();
            case "<=", "=<" -> atLeast.negate().or(equal);
            case "~", "~>" -> atLeast.and(startsLike(lowest, Math.min(given, 2)));
            case "^" -> atLeast.and(startsLike(lowest, Math.min(given, fixedByCaret)));
            default -> equal;
        };
    }

    private static Predicate<Semver> startsLike(Semver other, int parts) {
        return version -> (parts < 1 || version.getMajor() == other.getMajor())
                && (parts < 2 || version.getMinor() == other.getMinor())
                && (parts < 3 || version.getPatch() == other.getPatch());
    }
}
