package dev.roundtrip.controller.sync.journal;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.Attribution;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.health.HealthRules;
import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.order.JobRuns;
import dev.roundtrip.controller.plan.ownership.ObjectCreator;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.report.ObjectReport;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.StateFolder;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.FieldEdit;
import dev.roundtrip.writeback.model.FieldRecord;
import dev.roundtrip.writeback.model.FolderSummary;
import dev.roundtrip.writeback.model.ObjectRecord;
import dev.roundtrip.writeback.model.Observation;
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
public final class StateBranchRecorder {
    private static final int FEW_NOTEWORTHY = 20;
    private static final Duration SUMMARY_SPACING = Duration.ofSeconds(1);

    private final App app;
    private @Nullable StateFolder folder;

    /** Whether the folder may be given the whole truth: what is remembered has been checked against the cluster. */
    private boolean complete;

    /** A deploy's writes are gathered, so that they make one commit. */
    private final Map<ObjectKey, ObjectRecord> deployed = new LinkedHashMap<>();

    private final List<ObjectKey> pruned = new ArrayList<>();
    private final List<FieldEdit> edits = new ArrayList<>();
    private @Nullable Revision gathering;
    private @Nullable Attribution gatheredFor;
    private Instant nextSummary = Instant.MIN;
    private String revision = "";
    private String chartVersion = "";

    public StateBranchRecorder(App app) {
        this.app = app;
    }

    void use(@Nullable StateFolder next) {
        flush();
        folder = next;
        noteRevision();
        preview();
        resync(Map.of());
    }

    public void completed() {
        complete(Map.of());
    }

    /** An attempt at a deploy has ended. After the first, the journal is complete. */
    public void attempted() {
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
    public void changed(
            ManagedObject object,
            @Nullable ObjectState before,
            List<AttributedChange> findings,
            @Nullable Revision deploy) {
        ObjectState state = Objects.requireNonNull(object.state);
        Map<CommitAttribution, List<JsonChange>> groups = CommitAttribution.group(findings, deploy != null);
        if (before != null && before.isRestored() && deploy == null) {
            revised(object);
            return;
        }
        if (groups.isEmpty()) {
            boolean ours = deploy != null || object.appliedUid.equals(state.uid());
            CommitAttribution credit =
                    ours ? CommitAttribution.SELF : before == null ? creatorOf(object) : CommitAttribution.NOBODY;
            enter(
                    credit,
                    recordOf(object),
                    before == null ? List.of(FieldEdit.created(object.key)) : List.of(),
                    deploy);
            return;
        }
        // Each author but the last gets a commit with the object as it would be had the others not written yet.
        ObjectNode content = (before == null ? state : before).seen().tree();
        int left = groups.size();
        for (Map.Entry<CommitAttribution, List<JsonChange>> group : groups.entrySet()) {
            group.getValue().forEach(change -> change.redo(content));
            ObjectRecord record = --left == 0 || before == null ? recordOf(object) : partial(object, before, content);
            enter(group.getKey(), record, editsOf(object.key, group.getValue().stream()), deploy);
        }
    }

    /** An object's record has changed with no change in the cluster. */
    public void revised(ManagedObject object) {
        emit(CommitAttribution.RESYNC, List.of(recordOf(object)), List.of(), List.of());
    }

    /** A deploy has changed what is declared for an object without writing to it. */
    public void declared(ManagedObject object, Revision deploy) {
        enter(CommitAttribution.SELF, recordOf(object), List.of(), deploy);
    }

    public void deleted(ManagedObject object) {
        boolean byTtl = object.standing == ObjectCheckpoint.Standing.EXPIRED
                && object.state != null
                && JobRuns.hasTtl(object.state);
        Cause cause = byTtl ? Cause.OPERATOR : Cause.MANUAL;
        emit(
                new CommitAttribution(cause, FieldManagers.UNKNOWN),
                List.of(recordOf(object)),
                List.of(),
                List.of(FieldEdit.deleted(object.key)));
    }

    /** @param deploy the one that pruned it or gave it away, or null if somebody else deleted it */
    public void removed(ManagedObject object, @Nullable Revision deploy) {
        List<FieldEdit> made =
                object.live == null && object.state != null ? List.of(FieldEdit.deleted(object.key)) : List.of();
        if (deploy == null) {
            // After the loop has forgotten the object, so that the summary leaves it out.
            app.mailbox.post(() -> emit(CommitAttribution.NOBODY, List.of(), List.of(object.key), made));
            return;
        }
        gather(deploy);
        deployed.remove(object.key);
        pruned.add(object.key);
        edits.addAll(made);
    }

    public void status(ManagedObject object, JsonNode status) {
        if (folder != null && object.state != null && object.health != null && !deployed.containsKey(object.key)) {
            folder.status(object.key, object.health.state().toString(), status);
        }
    }

    /** What was there before the journal is complete is left to the resync. */
    public void childAppeared(Manifest live) {
        if (complete) {
            AttributedChange creation = ObjectCreator.of(live.tree(), app.services.managers());
            CommitAttribution credit = creation.author().equals(FieldManagers.UNKNOWN)
                    ? CommitAttribution.SOME_OPERATOR
                    : CommitAttribution.of(creation);
            emitChild(credit, List.of(childRecord(live)), List.of(), List.of(FieldEdit.created(live.key())));
            childStatus(live);
        }
    }

    public void childChanged(Manifest live, List<AttributedChange> findings) {
        if (!findings.isEmpty()) {
            List<FieldEdit> made = editsOf(live.key(), findings.stream().map(AttributedChange::change));
            emitChild(
                    CommitAttribution.group(findings, false).keySet().iterator().next(),
                    List.of(childRecord(live)),
                    List.of(),
                    made);
        }
        childStatus(live);
    }

    /** @param deleted false if it is merely no longer anyone's child */
    public void childRemoved(ObjectKey key, boolean deleted) {
        emitChild(
                deleted ? CommitAttribution.SOME_OPERATOR : CommitAttribution.RESYNC,
                List.of(),
                List.of(key),
                deleted ? List.of(FieldEdit.deleted(key)) : List.of());
    }

    /** The summary tells nothing of children. */
    private void emitChild(
            CommitAttribution credit, List<ObjectRecord> records, List<ObjectKey> removed, List<FieldEdit> made) {
        emit(credit, records, removed, made, false);
    }

    private void childStatus(Manifest live) {
        if (folder != null) {
            JsonNode tree = live.tree();
            folder.status(live.key(), HealthRules.evaluate(tree).state().toString(), tree.path("status"));
        }
    }

    private static ObjectRecord childRecord(Manifest live) {
        return new ObjectRecord(live.key(), null, Manifest.of(ObjectContent.of(live.tree())), List.of());
    }

    /** Brings {@code preview.diff} into line with the record. */
    void preview() {
        Optional<ChartRelease.Upgrade> upgrade = app.recorder.head().release().flatMap(ChartRelease::upgrade);
        if (folder != null) {
            folder.preview(
                    revision,
                    upgrade.map(ChartRelease.Upgrade::version).orElse(""),
                    upgrade.map(ChartRelease.Upgrade::diff).orElse(""));
        }
    }

    /** Whether commits wait for a push. */
    public boolean isBehind() {
        return folder != null && (gathering != null || folder.lag().commits() > 0);
    }

    public Optional<String> commitOf(String sourceRevision) {
        return folder == null ? Optional.empty() : folder.commitOf(sourceRevision);
    }

    private void noteRevision() {
        revision = app.recorder.head().revision();
        chartVersion = app.recorder.head().chartVersion();
    }

    public void summarise() {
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
    public void gather(Revision deploy) {
        if (!deploy.equals(gathering)) {
            flush();
            gathering = deploy;
            gatheredFor = app.deploys.attributionOf(deploy);
        }
        if (!app.deployer.isRunning()) {
            app.mailbox.post(this::flush);
        }
    }

    private static List<FieldEdit> editsOf(ObjectKey key, Stream<JsonChange> changes) {
        return changes.map(change -> new FieldEdit(key, change.path(), change.before(), change.after()))
                .toList();
    }

    private CommitAttribution creatorOf(ManagedObject object) {
        return CommitAttribution.of(
                ObjectCreator.of(Objects.requireNonNull(object.live).tree(), app.services.managers()));
    }

    private void enter(CommitAttribution credit, ObjectRecord record, List<FieldEdit> made, @Nullable Revision deploy) {
        if (deploy != null && credit.equals(CommitAttribution.SELF)) {
            gather(deploy);
            pruned.remove(record.key());
            deployed.put(record.key(), record);
            edits.addAll(made);
        } else {
            emit(credit, List.of(record), List.of(), made);
        }
    }

    private void emit(
            CommitAttribution credit, List<ObjectRecord> records, List<ObjectKey> removed, List<FieldEdit> made) {
        emit(credit, records, removed, made, true);
    }

    private void emit(
            CommitAttribution credit,
            List<ObjectRecord> records,
            List<ObjectKey> removed,
            List<FieldEdit> made,
            boolean summarised) {
        if (Stream.concat(records.stream().map(ObjectRecord::key), removed.stream())
                .anyMatch(deployed::containsKey)) {
            flush();
        }
        if (folder != null) {
            folder.record(new Observation(
                    credit.cause(),
                    new Actor.FieldManager(credit.author()),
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
        for (ManagedObject object :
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
                Stream.concat(children.stream().map(StateBranchRecorder::childRecord), news.stream())
                        .toList(),
                same);
        news.forEach(record -> currentStatus(app.inventory.get(record.key())));
        children.forEach(this::childStatus);
    }

    private void currentStatus(@Nullable ManagedObject object) {
        if (object != null && object.live != null) {
            status(object, object.live.tree().path("status"));
        }
    }

    private boolean isRecorded(ManagedObject object) {
        return object.state != null || (object.pending != null && !object.owned);
    }

    private ObjectRecord recordOf(ManagedObject object) {
        ObjectState state = object.state;
        boolean exists = state != null && !object.isMissing();
        return new ObjectRecord(
                object.key,
                object.standing == ObjectCheckpoint.Standing.RETIRED ? null : object.declared(),
                exists && state != null ? state.seen() : null,
                exists ? fieldsOf(object) : List.of());
    }

    private ObjectRecord partial(ManagedObject object, ObjectState before, ObjectNode content) {
        List<FieldRecord> fields = fieldsOf(object).stream()
                .filter(field -> Json.same(field.path().get(content), field.live()))
                .toList();
        return new ObjectRecord(object.key, before.declared(), Manifest.of(content), fields);
    }

    public List<FieldRecord> fieldsOf(ManagedObject object) {
        return object.fields(
                app.enforces(object),
                object.state != null && !object.state.drift().isEmpty() && app.holds.isHeld(object));
    }

    private FolderSummary summary() {
        GitSync sync = app.sync();
        List<FolderSummary.Field> fields = app.inventory.noteworthy.values().stream()
                .flatMap(object -> fieldsOf(object).stream().map(field -> new FolderSummary.Field(object.key, field)))
                .toList();
        return new FolderSummary(
                sync.spec().source().url(),
                sync.spec().source().path(),
                revision,
                app.isObserving() ? "Observe" : "Apply",
                ObjectReport.health(app.inventory).toString(),
                app.inventory.count(),
                fields,
                chartVersion);
    }
}
