package dev.roundtrip.git;

import java.util.List;

/**
 * Who changed the files that a render reads, between two commits.
 *
 * @param commits the newest such commit of each author, newest first
 * @param differ whether those files differ between the two commits. Also true if that is unknown
 */
public record InputChanges(List<Revision> commits, boolean differ) {
    public static final InputChanges NONE = new InputChanges(List.of(), false);

    public InputChanges {
        commits = List.copyOf(commits);
    }
}
