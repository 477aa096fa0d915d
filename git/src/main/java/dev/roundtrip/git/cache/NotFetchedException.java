package dev.roundtrip.git.cache;

import java.io.IOException;

/** A commit is not in the cache, which does not mean that the cache is damaged. */
final class NotFetchedException extends IOException {
    NotFetchedException(String message) {
        super(message);
    }
}
