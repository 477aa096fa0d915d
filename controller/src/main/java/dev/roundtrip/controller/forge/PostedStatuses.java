package dev.roundtrip.controller.forge;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;

/**
 * The statuses that a GitSync has posted for its latest commits. Each reason is posted once, a failure is not followed
 * by pending, and success is final. So a flapping app cannot use up a rate limit, or GitHub's 1,000 statuses per
 * commit.
 */
public final class PostedStatuses {
    private static final int COMMITS = 20;

    /** The form that is stored in the GitSync's status: the commit, the state and the reason. */
    private static final String FORM = "[0-9a-f]+ (pending|success|failure|error) \\w+";

    private final SequencedMap<String, Set<String>> commits = new LinkedHashMap<>();

    public static String line(String commit, CommitOutcome outcome) {
        return commit + " " + key(outcome);
    }

    /** Restores a {@link #line} of an earlier run, and returns its commit. */
    public Optional<String> restore(String line) {
        if (!line.matches(FORM)) {
            return Optional.empty();
        }
        String[] parts = line.split(" ", 2);
        add(parts[0], parts[1]);
        return Optional.of(parts[0]);
    }

    public boolean shouldPost(String commit, CommitOutcome outcome) {
        return !commits.getOrDefault(commit, Set.of()).contains(key(outcome))
                && !has(commit, CommitOutcome.State.SUCCESS)
                && !(outcome.isPending() && has(commit, CommitOutcome.State.FAILURE));
    }

    public boolean isPending(String commit) {
        return has(commit, CommitOutcome.State.PENDING)
                && !has(commit, CommitOutcome.State.SUCCESS)
                && !has(commit, CommitOutcome.State.FAILURE);
    }

    public void add(String commit, CommitOutcome outcome) {
        add(commit, key(outcome));
    }

    public void clear() {
        commits.clear();
    }

    private void add(String commit, String key) {
        commits.computeIfAbsent(commit, _ -> new HashSet<>()).add(key);
        if (commits.size() > COMMITS) {
            commits.pollFirstEntry();
        }
    }

    private boolean has(String commit, CommitOutcome.State state) {
        return commits.getOrDefault(commit, Set.of()).stream().anyMatch(key -> key.startsWith(state + " "));
    }

    private static String key(CommitOutcome outcome) {
        return outcome.state() + " " + outcome.reason();
    }
}
