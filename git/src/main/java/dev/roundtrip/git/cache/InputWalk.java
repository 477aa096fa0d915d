package dev.roundtrip.git.cache;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.InputChanges;
import dev.roundtrip.git.Revision;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevCommit;
import org.jspecify.annotations.Nullable;

/** One search of the cached commits for those that changed an input, like {@code git log BASE..TIP -- PATHS}. */
final class InputWalk {
    private static final int MOST_COMMITS = 10_000;
    private static final int MOST_AUTHORS = 51;

    /** @param lacksHistory whether a deeper fetch could change the result */
    record Result(InputChanges changes, boolean lacksHistory) {}

    /** @param order breaks a tie between commits of the same second, so that a child comes before its parent */
    private record Open(RevCommit commit, int order) {}

    private final ObjectReader reader;
    private final Predicate<String> isInput;
    private final @Nullable ObjectId base;
    private final Set<ObjectId> seen = new HashSet<>();
    private final Queue<Open> open =
            new PriorityQueue<>(Comparator.comparing((Open each) -> Commits.timeOf(each.commit()))
                    .reversed()
                    .thenComparingInt(Open::order));
    private final Map<Author, Revision> found = new LinkedHashMap<>();

    /** The base and its ancestors, as far as they are cached. */
    private final Set<ObjectId> old = new HashSet<>();

    private boolean oldIsWhole = true;
    private boolean metOld;
    private boolean lacksHistory;

    /** @param base null to find only the newest commit that ever changed an input */
    InputWalk(ObjectReader reader, @Nullable ObjectId base, Predicate<String> isInput) {
        this.reader = reader;
        this.base = base;
        this.isInput = isInput;
    }

    Result from(ObjectId tipId) throws IOException {
        RevCommit tip = Commits.read(reader, tipId);
        if (tip == null) {
            throw new NotFetchedException("Commit " + tipId.name() + " is not in the Git cache; fetch it first.");
        }
        RevCommit last = base == null ? null : Commits.read(reader, base);
        boolean differ = last == null || changes(last, tip);
        if (last != null && tip.getParentCount() == 1 && tip.getParent(0).equals(last)) {
            return new Result(new InputChanges(differ ? List.of(revision(tip)) : List.of(), differ), false);
        }
        if (base != null) {
            markOld(base);
        }
        follow(tip);
        int wanted = base == null ? 1 : MOST_AUTHORS;
        while (!open.isEmpty() && found.size() < wanted && seen.size() <= MOST_COMMITS) {
            visit(open.remove().commit());
        }

        // With no known tie to the last deploy, as after some force-pushes, older authors may have had no part in this
        // one.
        boolean tied = metOld || !open.isEmpty();
        return new Result(
                new InputChanges(
                        found.values().stream().limit(tied ? wanted : 1).toList(),
                        differ && !(base == null && found.isEmpty())),
                lacksHistory && found.size() < wanted);
    }

    private void markOld(ObjectId newest) throws IOException {
        Deque<ObjectId> next = new ArrayDeque<>(List.of(newest));
        old.add(newest);
        while (!next.isEmpty() && old.size() <= 2 * MOST_COMMITS) {
            RevCommit commit = Commits.read(reader, next.remove());
            oldIsWhole &= commit != null;
            for (int i = 0; commit != null && i < commit.getParentCount(); i++) {
                if (old.add(commit.getParent(i).copy())) {
                    next.add(commit.getParent(i).copy());
                }
            }
        }
    }

    private void follow(RevCommit commit) {
        if (old.contains(commit)) {
            metOld = true;
        } else if (seen.add(commit.copy())) {
            open.add(new Open(commit, seen.size()));
        }
    }

    private void visit(RevCommit commit) throws IOException {
        List<RevCommit> parents = new ArrayList<>();
        for (RevCommit id : commit.getParents()) {
            RevCommit parent = Commits.read(reader, id);
            if (parent == null) {
                lacksHistory = true;
                return;
            }
            parents.add(parent);
        }
        // The walk may have passed the base's ancestors only because those are not cached.
        lacksHistory |= parents.isEmpty() && !oldIsWhole;
        for (RevCommit parent : parents) {
            if (!changes(parent, commit)) {
                // Whatever the other side of a merge did to the inputs has not survived it.
                follow(parent);
                return;
            }
        }
        if (parents.isEmpty() ? changes(null, commit) : parents.size() == 1 || addsOwnChange(commit, parents)) {
            found.putIfAbsent(Author.of(commit.getAuthorIdent()), revision(commit));
        }
        parents.forEach(this::follow);
    }

    /** Whether a merge changed an input on which its parents agree. To combine their changes is not to make them. */
    private boolean addsOwnChange(RevCommit merge, List<RevCommit> parents) throws IOException {
        Set<String> disputed = new HashSet<>();
        for (RevCommit other : parents.subList(1, parents.size())) {
            Commits.anyChanged(reader, parents.getFirst(), other, "", path -> {
                disputed.add(path);
                return false;
            });
        }
        return Commits.anyChanged(
                reader, parents.getFirst(), merge, "", path -> !disputed.contains(path) && isInput.test(path));
    }

    private boolean changes(@Nullable RevCommit before, RevCommit after) throws IOException {
        return Commits.anyChanged(reader, before, after, "", isInput);
    }

    private static Revision revision(RevCommit commit) {
        return new Revision(
                commit.name(),
                Author.of(commit.getAuthorIdent()),
                Commits.timeOf(commit),
                commit.getShortMessage(),
                "");
    }
}
