package dev.roundtrip.controller.concurrent;

import dev.roundtrip.renderer.manifest.Listing;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words for failures. */
public final class InternalErrors {
    private static final int LISTED = 5;

    private InternalErrors() {}

    /** A fault in Roundtrip itself, by type and place. Its message could quote any manifest, so it is left out. */
    public static String describe(Throwable fault) {
        return "Internal error, please report it: " + fault.getClass().getName() + " at "
                + place(fault.getStackTrace());
    }

    /** A stack that has overflowed may show none of Roundtrip's frames, and then its innermost ones have to do. */
    static String place(StackTraceElement[] stack) {
        List<StackTraceElement> own = Stream.of(stack)
                .filter(frame -> frame.getClassName().startsWith("dev.roundtrip"))
                .toList();
        return (own.isEmpty() ? Stream.of(stack) : own.stream())
                .limit(LISTED)
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                .collect(Collectors.joining(" < "));
    }

    /** The first few in order, and how many more there are. */
    public static String some(Collection<?> items, String separator) {
        return first(items.stream().map(Object::toString).sorted(), items.size(), separator);
    }

    /** The same for {@code count} items that are in order already, so that only the first few are put into words. */
    public static String first(Stream<String> items, int count, String separator) {
        return Listing.first(items, count, LISTED).collect(Collectors.joining(separator));
    }

    public static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
