package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.Deployed;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Rollback;
import dev.roundtrip.controller.record.Attribution;
import dev.roundtrip.controller.record.DeployLog;
import dev.roundtrip.controller.record.Head;
import dev.roundtrip.controller.record.SpecInputs;
import dev.roundtrip.git.Revision;
import dev.roundtrip.writeback.Redactor;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Keeps the status's history, and with it in the checkpoint what a rollback to each entry needs. For the loop's thread. */
final class DeployHistory {
    /** @param source {@link DeployInputs#source} */
    record Attempt(SpecInputs inputs, String source, Attribution attribution) {}

    private final Recorder recorder;
    private List<Deployed> entries;
    private @Nullable Attempt attempt;

    /** By commit. An object that a deploy has deleted may take until after the next deploy to go. */
    private final SequencedMap<String, Attribution> recent = new LinkedHashMap<>();

    DeployHistory(Recorder recorder, List<Deployed> entries) {
        this.recorder = recorder;
        this.entries = entries;
    }

    /** Newest first. An entry names its inputs only while the checkpoint has them. */
    List<Deployed> entries() {
        DeployLog log = recorder.head().deploys();
        return entries.stream()
                .map(entry -> log.find(entry.inputs()).isPresent() ? entry : entry.withInputs(""))
                .toList();
    }

    /** The commit of the newest deploy that was completed and changed something, or the empty string. */
    String lastRevision() {
        return entries.isEmpty() ? "" : entries.getFirst().revision();
    }

    /** @param applied the commit that the status names, which a restore from a backup may have emptied */
    Attributions.Before before(String applied, String chartVersion) {
        Head head = recorder.head();
        boolean lost = applied.isEmpty() && !head.deploys().applied().isEmpty();
        return new Attributions.Before(
                lost ? head.revision() : applied,
                lost ? head.chartVersion() : chartVersion,
                head.deploys(),
                entries,
                attribution());
    }

    void begin(Revision commit, Attempt next) {
        attempt = next;
        recent.putLast(commit.id(), next.attribution());
        if (recent.size() > Deployed.LISTED) {
            recent.pollFirstEntry();
        }
    }

    /** Whom to name for a change that is put down to the deploy of this commit. */
    Attribution attributionOf(Revision commit) {
        return Optional.ofNullable(recent.get(commit.id()))
                .or(this::attribution)
                .orElseGet(() -> Attribution.of(commit));
    }

    /** Whom to name for what is being deployed, or was deployed last. */
    private Optional<Attribution> attribution() {
        return attempt == null ? recorder.head().deploys().attribution() : Optional.of(attempt.attribution());
    }

    /** The attempt is changing what is declared. */
    void changing(GitSync sync) {
        if (attempt != null) {
            keep(recorder.head().deploys().deploying(attempt.inputs(), attempt.attribution()), sync);
        }
    }

    /** The attempt is complete. One that renders the same as the last is no new deploy to go back to. */
    void applied(GitSync sync, Revision revision, boolean observing, Redactor redactor) {
        if (attempt == null) {
            return;
        }
        entries = entries();
        Head head = recorder.head();
        DeployLog before = head.deploys();
        boolean pinned = sync.spec().rollback().isPresent();
        String commit = pinned ? revision.id() : head.revision();
        String chartVersion = sync.spec().helm().chart().isPresent() ? head.chartVersion() : "";
        boolean sameInputs = before.find(before.applied())
                .map(attempt.inputs()::givesTheSameAs)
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
            entries = new Deployed(
                            commit,
                            chartVersion,
                            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                            redactor.text(by.subject()),
                            pinned,
                            by.author().name(),
                            by.credit().kind().word(),
                            pinned ? log.applied() : log.deployed())
                    .onTopOf(entries);
        }
        keep(log, sync);
    }

    /**
     * The newest entry may be from an earlier release, or from before the checkpoint was lost. Its inputs are those that
     * have been applied since. It is left as it is until something comes after it, from which one might go back.
     */
    void nameNewest() {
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
