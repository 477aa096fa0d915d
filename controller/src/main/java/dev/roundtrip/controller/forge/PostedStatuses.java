package dev.roundtrip.controller.forge;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;

/**
 * What a GitSync has said of its last commits. Each reason is said once, a failure is not followed by pending, and
 * success is final. So an app that flaps cannot use up a rate limit, or GitHub's 1,000 statuses for a commit.
 */
public final class PostedStatuses {
    private static final int COMMITS = 20;

    /** As the GitSync's status holds it: the commit, the state and the reason. */
    private static final String FORM = "[0-9a-f]+ (pending|success|failure|error) \\w+";

    private final SequencedMap<String, Set<String>> commits = new LinkedHashMap<>();

    public static String line(String commit, CommitOutcome verdict) {
        return commit + " " + words(verdict);
    }

    /** Takes up a {@link #line} of an earlier run, and gives its commit. */
    public Optional<String> restore(String line) {
        if (!line.matches(FORM)) {
            return Optional.empty();
        }
        String[] parts = line.split(" ", 2);
        add(parts[0], parts[1]);
        return Optional.of(parts[0]);
    }

    public boolean shouldPost(String commit, CommitOutcome verdict) {
        return !commits.getOrDefault(commit, Set.of()).contains(words(verdict))
                && !has(commit, CommitOutcome.State.SUCCESS)
                && !(verdict.isPending() && has(commit, CommitOutcome.State.FAILURE));
    }

    public boolean isPending(String commit) {
        return has(commit, CommitOutcome.State.PENDING)
                && !has(commit, CommitOutcome.State.SUCCESS)
                && !has(commit, CommitOutcome.State.FAILURE);
    }

    public void add(String commit, CommitOutcome verdict) {
        add(commit, words(verdict));
    }

    public void clear() {
        commits.clear();
    }

    private void add(String commit, String words) {
        commits.computeIfAbsent(commit, _ -> new HashSet<>()).add(words);
        if (commits.size() > COMMITS) {
            commits.pollFirstEntry();
        }
    }

    private boolean has(String commit, CommitOutcome.State state) {
        return commits.getOrDefault(commit, Set.of()).stream().anyMatch(words -> words.startsWith(state + " "));
    }

    private static String words(CommitOutcome verdict) {
        return verdict.state() + " " + verdict.reason();
    }
}
