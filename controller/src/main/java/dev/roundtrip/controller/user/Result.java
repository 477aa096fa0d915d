package dev.roundtrip.controller.user;

import java.util.Optional;

/**
 * What came of a command or a button that did not fail.
 *
 * @param warning what is amiss all the same
 */
public record Result(String message, Optional<String> warning) {
    static Result of(String message) {
        return new Result(message, Optional.empty());
    }

    Result butNote(String text) {
        return new Result(
                message, Optional.of(warning.map(first -> first + ". ").orElse("") + text));
    }
}
