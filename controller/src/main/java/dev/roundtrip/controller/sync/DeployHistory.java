package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.Deployed;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.record.Attribution;
import dev.roundtrip.controller.record.DeployLog;
import dev.roundtrip.controller.record.Head;
import dev.roundtrip.controller.record.SpecInputs;
import dev.roundtrip.git.Revision;
import dev.roundtrip.writeback.DeployCredit;
import dev.roundtrip.writeback.Redactor;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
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
        String listed = entries.isEmpty() ? "" : entries.getFirst().inputs();
        DeployLog log = head.deploys().applied(attempt.inputs(), attempt.source(), listed);
        if (!observing) {
            boolean pinned = sync.spec().rollback().isPresent();
            Attribution by = pinned ? attempt.attribution() : log.attribution().orElse(attempt.attribution());
            add(
                    new Deployed(
                            pinned ? revision.id() : head.revision(),
                            sync.spec().helm().chart().isPresent() ? head.chartVersion() : "",
                            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                            redactor.text(by.subject()),
                            pinned,
                            by.author().name(),
                            by.credit().kind().word(),
                            pinned ? log.applied() : log.deployed()),
                    by.credit().kind());
        }
        keep(log, sync);
    }

    private void add(Deployed entry, DeployCredit.Kind kind) {
        Deployed newest = entries.isEmpty() ? null : entries.getFirst();
        boolean fromSpec = kind == DeployCredit.Kind.SPEC && !entry.rollback();
        if (newest != null && newest.inputs().isEmpty() && newest.isOf(entry.pin()) && !(fromSpec && hadBaseline())) {
            // It is from an earlier release or from before the checkpoint was lost, and is still what runs.
            entries = newest.withInputs(entry.inputs()).onTopOf(entries.subList(1, entries.size()));
        } else {
            entries = entry.onTopOf(entries);
        }
    }

    private boolean hadBaseline() {
        return !recorder.head().deploys().applied().isEmpty();
    }

    private void keep(DeployLog log, GitSync sync) {
        recorder.set(recorder.head().with(log.trimmedTo(entries, DeployInputs.pinnedId(sync))));
    }
}
