package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.Rollback;
import dev.roundtrip.controller.api.status.DeployEntry;
import dev.roundtrip.controller.checkpoint.Attribution;
import dev.roundtrip.controller.checkpoint.DeployLog;
import dev.roundtrip.controller.checkpoint.SpecInputs;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.controller.sync.deploy.DeployAttributor;
import dev.roundtrip.git.Revision;
import dev.roundtrip.writeback.redact.Redactor;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Keeps the status's history, and with it in the checkpoint what a rollback to each entry needs. For the loop's thread. */
public final class DeployHistory {
    /** @param source {@link DeployInputs#source} */
    public record Attempt(SpecInputs inputs, String source, Attribution attribution) {}

    private final CheckpointWriter recorder;
    private List<DeployEntry> entries;
    private @Nullable Attempt attempt;

    /** By commit. An object that a deploy has deleted may take until after the next deploy to go. */
    private final SequencedMap<String, Attribution> recent = new LinkedHashMap<>();

    public DeployHistory(CheckpointWriter recorder, List<DeployEntry> entries) {
        this.recorder = recorder;
        this.entries = entries;
    }

    /** Newest first. An entry names its inputs only while the checkpoint has them. */
    public List<DeployEntry> entries() {
        DeployLog log = recorder.head().deploys();
        return entries.stream()
                .map(entry -> log.find(entry.inputs()).isPresent() ? entry : entry.withInputs(""))
                .toList();
    }

    /** The commit of the newest deploy that was completed and changed something, or the empty string. */
    public String lastRevision() {
        return entries.isEmpty() ? "" : entries.getFirst().revision();
    }

    /** @param applied the commit that the status names, which a restore from a backup may have emptied */
    public DeployAttributor.Before before(String applied, String chartVersion) {
        SyncCheckpoint head = recorder.head();
        boolean lost = applied.isEmpty() && !head.deploys().applied().isEmpty();
        return new DeployAttributor.Before(
                lost ? head.revision() : applied,
                lost ? head.chartVersion() : chartVersion,
                head.deploys(),
                entries,
                attribution());
    }

    public void begin(Revision commit, Attempt next) {
        attempt = next;
        recent.putLast(commit.id(), next.attribution());
        if (recent.size() > DeployEntry.LISTED) {
            recent.pollFirstEntry();
        }
    }

    /** Whom to name for a change that is put down to the deploy of this commit. */
    public Attribution attributionOf(Revision commit) {
        return Optional.ofNullable(recent.get(commit.id()))
                .or(this::attribution)
                .orElseGet(() -> Attribution.of(commit));
    }

    /** Whom to name for what is being deployed, or was deployed last. */
    private Optional<Attribution> attribution() {
        return attempt == null ? recorder.head().deploys().attribution() : Optional.of(attempt.attribution());
    }

    /** The attempt is changing what is declared. */
    public void changing(GitSync sync) {
        if (attempt != null) {
            keep(recorder.head().deploys().deploying(attempt.inputs(), attempt.attribution()), sync);
        }
    }

    /** The attempt is complete. One that renders the same as the last is no new deploy to go back to. */
    public void applied(GitSync sync, Revision revision, boolean observing, Redactor redactor) {
        if (attempt == null) {
            return;
        }
        entries = entries();
        SyncCheckpoint head = recorder.head();
        DeployLog before = head.deploys();
        boolean pinned = sync.spec().rollback().isPresent();
        String commit = pinned ? revision.id() : head.revision();
        String chartVersion = sync.spec().helm().chart().isPresent() ? head.chartVersion() : "";
        boolean sameInputs = before.find(before.applied())
                .map(attempt.inputs()::sameInputsAs)
                .orElse(true);
        boolean stillRuns =
                isNewestUnnamed() && sameInputs && entries.getFirst().isOf(new Rollback(commit, chartVersion, ""));
        if (!stillRuns) {
            nameNewest();
        }
        DeployLog log = before.applied(
                attempt.inputs(),
                attempt.source(),
                entries.isEmpty() ? "" : entries.getFirst().inputs());
        if (!observing && !stillRuns) {
            Attribution by = pinned ? attempt.attribution() : log.attribution().orElse(attempt.attribution());
            entries = new DeployEntry(
                            commit,
                            chartVersion,
                            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                            redactor.text(by.subject()),
                            pinned,
                            by.author().name(),
                            by.credit().kind().word(),
                            pinned ? log.applied() : log.deployed())
                    .prependTo(entries);
        }
        keep(log, sync);
    }

    /**
     * The newest entry may be from an earlier release, or from before the checkpoint was lost. Its inputs are those that
     * have been applied since. It is left as it is until something comes after it, from which one might go back.
     */
    public void nameNewest() {
        if (isNewestUnnamed()) {
            entries = new ArrayList<>(entries);
            entries.set(
                    0, entries.getFirst().withInputs(recorder.head().deploys().applied()));
        }
    }

    private boolean isNewestUnnamed() {
        return !entries.isEmpty()
                && recorder.head().deploys().find(entries.getFirst().inputs()).isEmpty();
    }

    private void keep(DeployLog log, GitSync sync) {
        recorder.set(recorder.head().with(log.trimmedTo(entries, DeployInputs.pinnedId(sync))));
    }
}
