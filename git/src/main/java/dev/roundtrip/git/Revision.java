package dev.roundtrip.git;

import java.time.Instant;

/**
 * A commit of a source.
 *
 * @param id the full hash
 * @param time when it was committed
 * @param branch empty unless it was resolved from a branch
 */
public record Revision(String id, Author author, Instant time, String subject, String branch) {
    /** The abbreviated hash, as Git prints it. */
    public static String shortId(String id) {
        return id.substring(0, Math.min(7, id.length()));
    }
}
