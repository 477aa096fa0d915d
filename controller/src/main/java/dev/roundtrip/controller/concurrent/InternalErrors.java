package dev.roundtrip.controller.concurrent;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Describes bugs in Roundtrip itself without quoting any data. */
public final class InternalErrors {
    /** Passes on an internal error that has already been dealt with where it happened. */
    public static final class Handled extends RuntimeException {
        public Handled(Throwable error) {
            super(error);
        }
    }

    private static final int FRAMES = 5;

    private InternalErrors() {}

    /** Gives the error's type and location. Its message is left out, because it could quote any manifest. */
    public static String describe(Throwable error) {
        Throwable cause = error instanceof Handled ? Objects.requireNonNull(error.getCause()) : error;
        return "Internal error, please report it: " + cause.getClass().getName() + " at "
                + location(cause.getStackTrace());
    }

    /** After a stack overflow the trace may hold none of Roundtrip's frames. The innermost frames are used then. */
    static String location(StackTraceElement[] stack) {
        List<StackTraceElement> own = Stream.of(stack)
                .filter(frame -> frame.getClassName().startsWith("dev.roundtrip"))
                .toList();
        return (own.isEmpty() ? Stream.of(stack) : own.stream())
                .limit(FRAMES)
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                .collect(Collectors.joining(" < "));
    }
}
