package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.plan.Change;
import dev.roundtrip.controller.plan.Content;
import dev.roundtrip.controller.plan.Creator;
import dev.roundtrip.controller.plan.Finding;
import dev.roundtrip.controller.plan.JobRuns;
import dev.roundtrip.controller.plan.Managers;
import dev.roundtrip.controller.plan.ObjectState;
import dev.roundtrip.controller.record.Attribution;
import dev.roundtrip.controller.record.Release;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.Cause;
import dev.roundtrip.writeback.Edit;
import dev.roundtrip.writeback.FieldRecord;
import dev.roundtrip.writeback.ObjectRecord;
import dev.roundtrip.writeback.Observation;
import dev.roundtrip.writeback.StateFolder;
import dev.roundtrip.writeback.Summary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells the state branch what happened to a GitSync's objects, and who did it. */
final class Journal {
    private static final int FEW_NOTEWORTHY = 20;
    private static final Duration SUMMARY_SPACING = Duration.ofSeconds(1);

    private final App app;
    private @Nullable StateFolder folder;

    /** Whether the folder may be given the whole truth: what is remembered has been checked against the cluster. */
    private boolean complete;

    /** A deploy's writes are gathered, so that they make one commit. */
    private final Map<ObjectKey, ObjectRecord> deployed = new LinkedHashMap<>();

    private final List<ObjectKey> pruned = new ArrayList<>();
    private final List<Edit> edits = new ArrayList<>();
    private @Nullable Revision gathering;
    private @Nullable Attribution gatheredFor;
    private Instant nextSummary = Instant.MIN;
    private String revision = "";
    private String chartVersion = "";

    Journal(App app) {
        this.app = app;
    }

    void use(@Nullable StateFolder next) {
        flush();
        folder = next;
        noteRevision();
        preview();
        resync(Map.of());
    }

    void completed() {
        complete(Map.of());
    }

    /** An attempt at a deploy has ended. After the first, the journal is complete. */
    void attempted() {
        Map<ObjectKey, ObjectRecord> recorded = complete ? Map.of() : Map.copyOf(deployed);
        flush();
        preview();
        complete(recorded);
    }

    private void complete(Map<ObjectKey, ObjectRecord> justRecorded) {
        if (!complete) {
            complete = true;
            resync(justRecorded);
        }
    }

    /**
     * @param before null if the object has just appeared
     * @param deploy what Roundtrip's own changes are credited to; without one they are undos
     */
    void changed(Tracked object, @Nullable ObjectState before, List<Finding> findings, @Nullable Revision deploy) {
        ObjectState state = Objects.requireNonNull(object.state);
        Map<Credit, List<Change>> groups = Credit.group(findings, deploy != null);
        if (before != null && before.isRestored() && deploy == null) {
            revised(object);
            return;
        }
        if (groups.isEmpty()) {
            boolean ours = deploy != null || object.appliedUid.equals(state.uid());
            Credit credit = ours ? Credit.SELF : before == null ? creatorOf(object) : Credit.NOBODY;
            enter(credit, recordOf(object), before == null ? List.of(Edit.created(object.key)) : List.of(), deploy);
            return;
        }
        // Each author but the last gets a commit with the object as it would be had the others not written yet.
        ObjectNode content = (before == null ? state : before).seen().tree();
        int left = groups.size();
        for (Map.Entry<Credit, List<Change>> group : groups.entrySet()) {
            group.getValue().forEach(change -> change.redo(content));
            ObjectRecord record = --left == 0 || before == null ? recordOf(object) : partial(object, before, content);
            enter(group.getKey(), record, editsOf(object.key, group.getValue().stream()), deploy);
        }
    }

    /** An object's record has changed with no change in the cluster. */
    void revised(Tracked object) {
        emit(Credit.RESYNC, List.of(recordOf(object)), List.of(), List.of());
    }

    /** A deploy has changed what is declared for an object without writing to it. */
    void declared(Tracked object, Revision deploy) {
        enter(Credit.SELF, recordOf(object), List.of(), deploy);
    }

    void deleted(Tracked object) {
        boolean byTtl =
                object.standing == Remembered.Standing.EXPIRED && object.state != null && JobRuns.hasTtl(object.state);
        Cause cause = byTtl ? Cause.OPERATOR : Cause.MANUAL;
        emit(
                new Credit(cause, Managers.UNKNOWN),
                List.of(recordOf(object)),
                List.of(),
                List.of(Edit.deleted(object.key)));
    }

    /** @param deploy the one that pruned it or gave it away, or null if somebody else deleted it */
    void removed(Tracked object, @Nullable Revision deploy) {
        List<Edit> made = object.live == null && object.state != null ? List.of(Edit.deleted(object.key)) : List.of();
        if (deploy == null) {
            // After the loop has forgotten the object, so that the summary leaves it out.
            app.mailbox.post(() -> emit(Credit.NOBODY, List.of(), List.of(object.key), made));
            return;
        }
        gather(deploy);
        deployed.remove(object.key);
        pruned.add(object.key);
        edits.addAll(made);
    }

    void status(Tracked object, JsonNode status) {
        if (folder != null && object.state != null && object.health != null && !deployed.containsKey(object.key)) {
            folder.status(object.key, object.health.state().toString(), status);
        }
    }

    /** What was there before the journal is complete is left to the resync. */
    void childAppeared(Manifest live) {
        if (complete) {
            Finding creation = Creator.of(live.tree(), app.services.managers());
            Credit credit = creation.author().equals(Managers.UNKNOWN) ? Credit.SOME_OPERATOR : Credit.of(creation);
            emitChild(credit, List.of(childRecord(live)), List.of(), List.of(Edit.created(live.key())));
            childStatus(live);
        }
    }

    void childChanged(Manifest live, List<Finding> findings) {
        if (!findings.isEmpty()) {
            List<Edit> made = editsOf(live.key(), findings.stream().map(Finding::change));
            emitChild(
                    Credit.group(findings, false).keySet().iterator().next(),
                    List.of(childRecord(live)),
                    List.of(),
                    made);
        }
        childStatus(live);
    }

    /** @param deleted false if it is merely no longer anyone's child */
    void childRemoved(ObjectKey key, boolean deleted) {
        emitChild(
                deleted ? Credit.SOME_OPERATOR : Credit.RESYNC,
                List.of(),
                List.of(key),
                deleted ? List.of(Edit.deleted(key)) : List.of());
    }

    /** The summary tells nothing of children. */
    private void emitChild(Credit credit, List<ObjectRecord> records, List<ObjectKey> removed, List<Edit> made) {
        emit(credit, records, removed, made, false);
    }

    private void childStatus(Manifest live) {
        if (folder != null) {
            JsonNode tree = live.tree();
            folder.status(live.key(), Health.of(tree).state().toString(), tree.path("status"));
        }
    }

    private static ObjectRecord childRecord(Manifest live) {
        return new ObjectRecord(live.key(), null, Manifest.of(Content.of(live.tree())), List.of());
    }

    /** Brings {@code preview.diff} into line with the record. */
    void preview() {
        Optional<Release.Upgrade> upgrade = app.recorder.head().release().flatMap(Release::upgrade);
        if (folder != null) {
            folder.preview(
                    revision,
                    upgrade.map(Release.Upgrade::version).orElse(""),
                    upgrade.map(Release.Upgrade::diff).orElse(""));
        }
    }

    /** Whether commits wait for a push. */
    boolean isBehind() {
        return folder != null && (gathering != null || folder.lag().commits() > 0);
    }

    Optional<String> commitOf(String sourceRevision) {
        return folder == null ? Optional.empty() : folder.commitOf(sourceRevision);
    }

    private void noteRevision() {
        revision = app.recorder.head().revision();
        chartVersion = app.recorder.head().chartVersion();
    }

    void summarise() {
        if (folder != null && complete && gathering == null) {
            folder.summary(summary());
        }
    }

    /** Ends the gathering of a deploy's commit. */
    void flush() {
        Revision deploy = gathering;
        Attribution by = gatheredFor;
        if (deploy == null || by == null) {
            return;
        }
        gathering = null;
        noteRevision();
        List<ObjectRecord> records = List.copyOf(deployed.values());
        if (folder != null) {
            folder.record(new Observation(
                    Cause.DEPLOY,
                    by.author(),
                    deploy.id(),
                    by.subject(),
                    records,
                    List.copyOf(pruned),
                    List.copyOf(edits),
                    summary(),
                    Optional.of(by.credit())));
        }
        deployed.clear();
        pruned.clear();
        edits.clear();
        records.stream().map(record -> app.inventory.get(record.key())).forEach(this::currentStatus);
    }

    /** Makes sure that a deploy gets its commit, even if that only names it in {@code sync.yaml}. */
    void gather(Revision deploy) {
        if (!deploy.equals(gathering)) {
            flush();
            gathering = deploy;
            gatheredFor = app.deploys.attributionOf(deploy);
        }
        if (!app.deployer.isRunning()) {
            app.mailbox.post(this::flush);
        }
    }

    private static List<Edit> editsOf(ObjectKey key, Stream<Change> changes) {
        return changes.map(change -> new Edit(key, change.path(), change.before(), change.after()))
                .toList();
    }

    private Credit creatorOf(Tracked object) {
        return Credit.of(Creator.of(Objects.requireNonNull(object.live).tree(), app.services.managers()));
    }

    private void enter(Credit credit, ObjectRecord record, List<Edit> made, @Nullable Revision deploy) {
        if (deploy != null && credit.equals(Credit.SELF)) {
            gather(deploy);
            pruned.remove(record.key());
            deployed.put(record.key(), record);
            edits.addAll(made);
        } else {
            emit(credit, List.of(record), List.of(), made);
        }
    }

    private void emit(Credit credit, List<ObjectRecord> records, List<ObjectKey> removed, List<Edit> made) {
        emit(credit, records, removed, made, true);
    }

    private void emit(
            Credit credit, List<ObjectRecord> records, List<ObjectKey> removed, List<Edit> made, boolean summarised) {
        if (Stream.concat(records.stream().map(ObjectRecord::key), removed.stream())
                .anyMatch(deployed::containsKey)) {
            flush();
        }
        if (folder != null) {
            folder.record(new Observation(
                    credit.cause(),
                    Observation.manager(credit.author()),
                    revision,
                    credit.cause() == Cause.OPERATOR && !records.isEmpty()
                            ? app.tracker.fights.over(records.getFirst().key())
                            : "",
                    records,
                    removed,
                    made,
                    summarised && complete && gathering == null && claimSummary() ? summary() : null));
        }
    }

    /** A summary costs more the more fields are kept. Where that is many, a run of changes leaves it to {@link #summarise}. */
    private boolean claimSummary() {
        Instant now = Instant.now();
        if (app.inventory.noteworthy.size() > FEW_NOTEWORTHY && now.isBefore(nextSummary)) {
            return false;
        }
        nextSummary = now.plus(SUMMARY_SPACING);
        return true;
    }

    private void resync(Map<ObjectKey, ObjectRecord> justRecorded) {
        if (folder == null || !complete) {
            return;
        }
        List<ObjectRecord> news = new ArrayList<>();
        List<ObjectKey> same = new ArrayList<>();
        for (Tracked object :
                app.inventory.all().stream().filter(this::isRecorded).toList()) {
            ObjectRecord record = recordOf(object);
            if (record.equals(justRecorded.get(object.key))) {
                same.add(object.key);
            } else {
                news.add(record);
            }
        }
        Collection<Manifest> children = app.children.recorded();
        folder.resync(
                summary(),
                Stream.concat(children.stream().map(Journal::childRecord), news.stream())
                        .toList(),
                same);
        news.forEach(record -> currentStatus(app.inventory.get(record.key())));
        children.forEach(this::childStatus);
    }

    private void currentStatus(@Nullable Tracked object) {
        if (object != null && object.live != null) {
            status(object, object.live.tree().path("status"));
        }
    }

    private boolean isRecorded(Tracked object) {
        return object.state != null || (object.pending != null && !object.owned);
    }

    private ObjectRecord recordOf(Tracked object) {
        ObjectState state = object.state;
        boolean exists = state != null && !object.isMissing();
        return new ObjectRecord(
                object.key,
                object.standing == Remembered.Standing.RETIRED ? null : object.declared(),
                exists && state != null ? state.seen() : null,
                exists ? fieldsOf(object) : List.of());
    }

    private ObjectRecord partial(Tracked object, ObjectState before, ObjectNode content) {
        List<FieldRecord> fields = fieldsOf(object).stream()
                .filter(field -> Json.same(field.path().get(content), field.live()))
                .toList();
        return new ObjectRecord(object.key, before.declared(), Manifest.of(content), fields);
    }

    List<FieldRecord> fieldsOf(Tracked object) {
        return object.fields(
                app.enforces(object),
                object.state != null && !object.state.drift().isEmpty() && app.holds.isHeld(object));
    }

    private Summary summary() {
        GitSync sync = app.sync();
        List<Summary.Field> fields = app.inventory.noteworthy.values().stream()
                .flatMap(object -> fieldsOf(object).stream().map(field -> new Summary.Field(object.key, field)))
                .toList();
        return new Summary(
                sync.spec().source().url(),
                sync.spec().source().path(),
                revision,
                app.isObserving() ? "Observe" : "Apply",
                Report.health(app.inventory).toString(),
                app.inventory.count(),
                fields,
                chartVersion);
    }
}
