package dev.roundtrip.writeback;

import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.format.Blob;
import dev.roundtrip.writeback.format.CommitMessage;
import dev.roundtrip.writeback.format.FileChanges;
import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.format.FolderFormatter;
import dev.roundtrip.writeback.format.StatusChanges;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.FolderClaim;
import dev.roundtrip.writeback.model.FolderSummary;
import dev.roundtrip.writeback.model.ObjectRecord;
import dev.roundtrip.writeback.model.ObjectRule;
import dev.roundtrip.writeback.model.Observation;
import dev.roundtrip.writeback.model.OneLine;
import dev.roundtrip.writeback.model.PushLag;
import dev.roundtrip.writeback.push.BranchWriter;
import dev.roundtrip.writeback.push.TrackedFolder;
import dev.roundtrip.writeback.queue.PrivacySettings;
import dev.roundtrip.writeback.read.FolderRecord;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/**
 * One GitSync's record. It is for one thread, on which it redacts and renders, and it never waits for Git. Once it is
 * closed or ended it ignores what it is told.
 */
public final class StateFolder implements AutoCloseable {
    private final FolderFormatter view;
    private final TrackedFolder folder;
    private final BranchWriter writer;
    private Map<String, Blob> preview = Map.of();

    StateFolder(FolderFormatter view, TrackedFolder folder, BranchWriter writer) {
        this.view = view;
        this.folder = folder;
        this.writer = writer;
    }

    /** Queues a commit. Outside a deploy, one that changes no object's files leaves its summary to {@link #summary}. */
    public void record(Observation observation) {
        if (folder.isClosed()) {
            return;
        }
        FileChanges files = view.files(observation.objects(), observation.removed());
        FolderSummary summary = observation.summary();
        if (summary != null) {
            if (observation.cause() == Cause.DEPLOY || folder.contents().wouldChange(files)) {
                files = files.then(FileChanges.writing(view.pages(summary)));
                folder.contents().noteHealth(summary.health());
            } else {
                summary(summary);
            }
        }
        folder.contents().record(observation.author(), view.message(observation), files);
        writer.wake();
    }

    /** Recorded at once if the object's health changed, otherwise within a minute, and not at all if it is only noise. */
    public void status(ObjectKey key, String health, JsonNode status) {
        if (!folder.isClosed() && view.shows(key)) {
            StatusChanges.Status due = new StatusChanges.Status(
                    OneLine.of(view.shown(key).toString(), 400), health, view.status(key, health, status));
            if (folder.contents().status(FileNames.status(view.shown(key)), due)) {
                writer.wake();
            }
        }
    }

    /** Goes with the next status commit, which a change of health brings forward. */
    public void summary(FolderSummary summary) {
        if (!folder.isClosed()) {
            folder.contents().summary(summary.health(), view.pages(summary));
            writer.wake();
        }
    }

    /**
     * The whole truth, to which the folder returns from here on whatever happens to the branch. Files that it does not
     * name are removed, except the status of objects that it names.
     *
     * @param asRecorded further objects, which stay as {@link #record} has just been told of them
     */
    public void resync(FolderSummary summary, List<ObjectRecord> objects, Collection<ObjectKey> asRecorded) {
        if (!folder.isClosed()) {
            Map<String, Blob> files = folder.contents()
                    .filesAmong(asRecorded.stream()
                            .map(view::shown)
                            .map(FileNames::all)
                            .flatMap(List::stream));
            files.putAll(view.files(objects, List.of()).written());
            files.putAll(view.pages(summary));
            files.putAll(preview);
            folder.contents().noteHealth(summary.health());
            folder.contents().resync(FolderFormatter.source(summary.revision()), files);
            writer.wake();
        }
    }

    /**
     * Writes {@code preview.diff}, or with an empty {@code diff} removes it.
     *
     * @param diff already redacted
     */
    public void preview(String sourceRevision, String chartVersion, String diff) {
        Map<String, Blob> next =
                diff.isEmpty() ? Map.of() : Map.of(FileNames.PREVIEW, new Blob(diff.getBytes(StandardCharsets.UTF_8)));
        if (folder.isClosed() || next.equals(preview)) {
            return;
        }
        preview = next;
        String headline =
                diff.isEmpty() ? "Remove the chart preview" : "Preview chart version " + OneLine.of(chartVersion, 100);
        folder.contents()
                .record(
                        Actor.ROUNDTRIP,
                        CommitMessage.resync(FolderFormatter.source(sourceRevision), headline),
                        new FileChanges(next, diff.isEmpty() ? Set.of(FileNames.PREVIEW) : Set.of()));
        writer.wake();
    }

    /** From any thread. Status that waits for its minute does not count. */
    public PushLag lag() {
        return folder.queue().lag();
    }

    /** The folder as the server has it now. It fails with a {@code BadRecordException} or with why Git did. */
    public CompletableFuture<FolderRecord> read() {
        CompletableFuture<FolderRecord> answer = folder.read();
        writer.check();
        return answer.thenApply(record -> record.withMaskedNames(view.settings().redactor()));
    }

    /** Changes what the folder was opened with, unless it has been written since. */
    public void claim(FolderClaim entitlement) {
        folder.claim(entitlement);
        writer.wake();
    }

    /** From any thread: the state commit of a source commit's deploy, if that is the last deploy that has been pushed. */
    public Optional<String> commitOf(String sourceRevision) {
        return folder.lastDeploy()
                .filter(deploy -> deploy.source().equals(sourceRevision))
                .map(TrackedFolder.Deploy::commit);
    }

    /** Looks at the branch without waiting for the next poll or the end of a back-off. */
    public void check() {
        writer.check();
    }

    /**
     * The GitSync is deleted: removes its folder or marks it as ended, and closes it. This needs no {@link #resync}.
     *
     * @return completes once that is pushed or a guard forbids it; fails after a day of trying, or on shutdown
     */
    public CompletableFuture<Void> end(boolean removeFolder) {
        if (!folder.isClosed()) {
            folder.contents().end(removeFolder);
        }
        close();
        return folder.finished().copy();
    }

    public boolean isClosed() {
        return folder.isClosed();
    }

    /** From any thread: whether the host has refused this folder's own commits, and has taken none since. */
    public boolean isRefused() {
        return folder.isRefused();
    }

    /** If one of these rules is new, stops recording and drops what is queued, which may show what that rule hides. */
    public void closeIfRulesAdded(List<ObjectRule> exclude, List<ObjectRule> redact) {
        Set<String> rules = PrivacySettings.digests(exclude, redact);
        if (!folder.isClosed() && !folder.queue().isMadeUnder(rules)) {
            folder.contents().clear();
            folder.queue().dropUnlessMadeUnder(rules);
            close();
        }
    }

    /** Stops recording. What is queued is still pushed. */
    @Override
    public void close() {
        if (!folder.isClosed()) {
            folder.contents().commitStatus(false);
            folder.contents().clear();
            folder.close();
            writer.wake();
        }
    }
}
