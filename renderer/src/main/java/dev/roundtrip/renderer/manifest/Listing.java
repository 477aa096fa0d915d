package dev.roundtrip.renderer.manifest;

import java.util.Collection;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shortens a list for a message, and says how many items were left out. */
public final class Listing {
    private Listing() {}

    /** The first {@code limit} of {@code items}, joined by commas. */
    public static String of(Collection<?> items, int limit) {
        return first(items.stream().map(Object::toString), items.size(), limit).collect(Collectors.joining(", "));
    }

    /** The first {@code limit} of {@code count} items, followed by "and N more" if there are more. */
    public static Stream<String> first(Stream<String> items, int count, int limit) {
        return Stream.concat(
                items.limit(limit), count > limit ? Stream.of("and " + (count - limit) + " more") : Stream.empty());
    }
}
