package dev.roundtrip.controller.user;

import java.util.Optional;

/**
 * What came of a command or a button that did not fail.
 *
 * @param warning what is amiss all the same
 */
public record ActionResult(String message, Optional<String> warning) {
    static ActionResult of(String message) {
        return new ActionResult(message, Optional.empty());
    }

    ActionResult withWarning(String text) {
        return new ActionResult(
                message, Optional.of(warning.map(first -> first + ". ").orElse("") + text));
    }
}
