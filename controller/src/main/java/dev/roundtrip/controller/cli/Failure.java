package dev.roundtrip.controller.cli;

/** Ends a command with one line on stderr. The message gives the cause, then what to do. */
final class Failure extends RuntimeException {
    Failure(String message) {
        super(message);
    }
}
