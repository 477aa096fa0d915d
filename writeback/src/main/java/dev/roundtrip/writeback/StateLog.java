package dev.roundtrip.writeback;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.BranchRepository;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.git.Remote;
import dev.roundtrip.git.Repositories;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one GitSync's history back. Give it {@link Repositories} of its own, since a branch's copy has one user. */
public final class StateLog {
    /**
     * One commit. Its texts fit on one line and hold no control characters.
     *
     * @param cause null for a commit that Roundtrip did not make
     * @param sourceRevision empty if the commit names none
     */
    public record Entry(
            String commit,
            Author author,
            Instant time,
            @Nullable Cause cause,
            String sourceRevision,
            String subject) {}

    private static final int FIRST_WINDOW = 100;

    private final BranchRepository repository;
    private final String folder;

    /** @param branch a <code>{cluster}</code> in it is replaced by the cluster's name */
    public StateLog(
            Repositories repositories, Remote remote, String branch, String cluster, String namespace, String name)
            throws GitException {
        this.repository = repositories.branch(remote, branch.replace("{cluster}", cluster));
        this.folder = FileNames.folder(cluster, namespace, name);
    }

    /** The newest commits, newest first; none if the branch or the folder does not exist. */
    public List<Entry> read(int limit) throws GitException {
        return read(_ -> true, limit, limit);
    }

    /** Those that touched one object's files. */
    public List<Entry> read(ObjectKey object, int limit) throws GitException {
        List<String> files =
                FileNames.all(object).stream().map(file -> folder + "/" + file).toList();
        return read(files::contains, limit, Math.max(limit, FIRST_WINDOW));
    }

    private List<Entry> read(Predicate<String> wanted, int limit, int firstWindow) throws GitException {
        Optional<String> tip = repository.fetchTip();
        if (tip.isEmpty()) {
            return List.of();
        }
        for (int window = firstWindow; ; window = Math.clamp(window * 8L, 1, Integer.MAX_VALUE)) {
            List<HistoryEntry> history = repository.history(tip.get(), folder, window);
            List<Entry> found = history.stream()
                    .filter(commit -> commit.paths().stream().anyMatch(wanted))
                    .limit(limit)
                    .map(StateLog::entry)
                    .toList();
            if (found.size() == limit || history.size() < window) {
                return found;
            }
        }
    }

    private static Entry entry(HistoryEntry commit) {
        String message = commit.message().strip();
        return new Entry(
                commit.id(),
                commit.author(),
                commit.time(),
                Cause.of(trailer(message, Message.CAUSE_TRAILER)).orElse(null),
                trailer(message, Message.SOURCE_TRAILER),
                OneLine.of(message.lines().findFirst().orElse(""), 1000));
    }

    private static String trailer(String message, String name) {
        int lastParagraph = message.lastIndexOf("\n\n");
        return (lastParagraph < 0 ? "" : message.substring(lastParagraph))
                .lines()
                .filter(line -> line.startsWith(name + ": "))
                .map(line -> OneLine.of(line.substring(name.length() + 2), 100))
                .findFirst()
                .orElse("");
    }
}
