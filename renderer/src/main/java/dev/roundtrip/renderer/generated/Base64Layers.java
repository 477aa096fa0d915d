package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.template.ByteStrings;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds and replaces random parts in a text, also inside nested base64, as in a Docker config's {@code auth}. */
final class Base64Layers {
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{2,}+={0,2}");
    private static final int DEEPEST = 4;

    /** A shorter part may occur by chance, so it counts only if it is the whole text. */
    static final int SHORTEST = 6;

    private Base64Layers() {}

    /** Those of {@code parts} that occur in {@code text}. */
    static Set<String> find(String text, Collection<String> parts) {
        return find(text, parts, 0);
    }

    private static Set<String> find(String text, Collection<String> parts, int depth) {
        Set<String> found = plainlyIn(text, parts);
        for (String token : depth < DEEPEST ? tokens(text) : List.<String>of()) {
            found.addAll(find(ByteStrings.decode(token), parts, depth + 1));
        }
        return found;
    }

    /** Maps each of {@code parts} in {@code rendered} to what {@code live} has in its place, where that can be found. */
    static Map<String, String> counterparts(String rendered, Collection<String> parts, String live, Set<String> known) {
        Set<String> plain = plainlyIn(rendered, parts);
        Set<String> holes = new HashSet<>(plain);
        tokens(rendered).stream()
                .filter(token -> plainlyIn(token, parts).isEmpty()
                        && !find(ByteStrings.decode(token), parts).isEmpty())
                .forEach(holes::add);
        Map<String, String> found = new HashMap<>();
        Alignment.counterparts(rendered, holes, live, known).forEach((hole, theirs) -> {
            if (plain.contains(hole)) {
                found.put(hole, theirs);
            } else if (!ByteStrings.decode(theirs).isEmpty()) {
                counterparts(ByteStrings.decode(hole), parts, ByteStrings.decode(theirs), known)
                        .forEach(found::putIfAbsent);
            }
        });
        return found;
    }

    static String replace(String text, Map<String, String> replacements) {
        if (replacements.containsKey(text)) {
            return replacements.get(text);
        }
        String replaced = BASE64.matcher(text).replaceAll(token -> {
            String decoded = ByteStrings.decode(token.group());
            return Matcher.quoteReplacement(
                    find(decoded, replacements.keySet()).isEmpty()
                            ? token.group()
                            : ByteStrings.encode(replace(decoded, replacements)));
        });
        for (String part : plainlyIn(text, replacements.keySet())) {
            replaced = replaced.replace(part, replacements.getOrDefault(part, part));
        }
        return replaced;
    }

    private static Set<String> plainlyIn(String text, Collection<String> parts) {
        Set<String> found = new HashSet<>();
        for (String part : parts) {
            if (!part.isEmpty() && (part.length() < SHORTEST ? text.equals(part) : text.contains(part))) {
                found.add(part);
            }
        }
        return found;
    }

    private static List<String> tokens(String text) {
        return BASE64.matcher(text)
                .results()
                .map(MatchResult::group)
                .filter(token -> token.length() % 4 == 0)
                .toList();
    }
}
