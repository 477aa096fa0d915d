package dev.roundtrip.git;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Searches an exception's chain of causes, because JGit and the JDK wrap the exception that explains a failure. */
public final class Causes {
    private static final int MAX_DEPTH = 20;

    private Causes() {}

    /** The failure and its causes, outermost first. */
    public static Stream<Throwable> of(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
    }

    public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
        return of(failure).filter(type::isInstance).map(type::cast).findFirst();
    }

    public static boolean has(Throwable failure, Class<?>... types) {
        return Stream.of(types).anyMatch(type -> of(failure).anyMatch(type::isInstance));
    }

    /** The innermost cause's message, or the name of its class if it has none. */
    public static String rootMessage(Throwable failure) {
        Throwable root = of(failure).toList().getLast();
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }
}
