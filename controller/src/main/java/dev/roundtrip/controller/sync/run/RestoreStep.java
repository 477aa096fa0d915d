package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.spec.StateSpec;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.deletion.PruneGuard;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.restore.CloudIdentity;
import dev.roundtrip.controller.plan.restore.ObjectRestore;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.journal.FolderTakeover;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.write.Applier;
import dev.roundtrip.controller.sync.write.ObjectWriteSession;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.read.BadRecordException;
import dev.roundtrip.writeback.read.FolderRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What one attempt at a first deploy makes of the folder's record, from its workers. */
final class RestoreStep {
    /** Longer than this is reported as a wait, and the deploy goes on when the answer comes. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** For a custom resource that shows no sign of standing for anything in a cloud. It is then created regardless. */
    private static final Duration GLANCE = Duration.ofSeconds(5);

    private static final String OR_OVERWRITE = ", or set spec.state.takeover to Overwrite to start afresh";

    private final App app;
    private final DesiredState declaration;
    private final DeployProblems problems;
    private final boolean open;
    private final boolean restoring;
    private final Map<ObjectKey, ObjectRestore> restorations = new HashMap<>();

    /** Whether the answer is left for the next attempt. */
    private final AtomicBoolean late = new AtomicBoolean();

    private @Nullable CompletableFuture<FolderRecord> reading;
    private Instant asked = Instant.EPOCH;
    private volatile boolean noRecord;

    RestoreStep(App app, DeployRun.Job job, DesiredState declaration, DeployProblems problems) {
        this.app = app;
        this.declaration = declaration;
        this.problems = problems;
        this.open = app.mailbox.ask(app.takeover::isOpen);
        this.restoring = open && job.sync().spec().state().takeover() == StateSpec.Takeover.RESTORE;
        this.noRecord = app.mailbox.ask(app.takeover::hasOnlyItsOwnFolder);
    }

    /** A restore writes nothing, and runs no hook, until it has understood all of the record that it needs. */
    Optional<DeployBlocked> prepare(List<DesiredState.Target> changes) {
        if (!restoring) {
            return Optional.empty();
        }
        try {
            FolderRecord record = record(PATIENCE);
            noRecord = record.clusterUid().isEmpty();
            if (noRecord) {
                // A composite is known for one only once its kind is served, so any custom resource may have to wait.
                boolean harmless = changes.stream().noneMatch(target -> CloudKinds.isCustom(target.key()));
                app.mailbox.call(() -> app.takeover.nothingToRestore(harmless));
            }
            for (DesiredState.Target target : app.mailbox.ask(() -> unwritten(changes))) {
                ObjectRestore.of(record, target.key()).ifPresent(found -> restorations.put(target.key(), found));
            }
            return Optional.empty();
        } catch (BadRecordException | Refusal e) {
            return Optional.of(DeployBlocked.failed(Reason.AWAITING_TAKEOVER, "The restore waits: " + unreadable(e))
                    .retried());
        }
    }

    /** Whether an object may be written now. Why not goes to the problems. Its composed resources are created first. */
    boolean admits(ManagedObject object, DesiredState.Target target) {
        if (!(open || noRecord) || !CloudKinds.isCustom(target.key()) || !app.mailbox.ask(() -> isNew(object))) {
            return true;
        }
        if (noRecord && app.mailbox.ask(() -> isCloud(object, target))) {
            problems.waiting.put(target.key(), FolderTakeover.NO_RECORD_OF_CLOUD);
            return false;
        }
        if (restoring || noRecord) {
            ObjectRestore restoration = restorations.get(target.key());
            return restoration == null || restoration.children().stream().allMatch(child -> create(child, target));
        }
        Optional<String> reason = reasonToWait(target, app.mailbox.ask(() -> isCloud(object, target)));
        reason.ifPresent(why -> problems.waiting.put(target.key(), why));
        return reason.isEmpty();
    }

    /** Applies a target with what the record has for it. */
    void apply(ObjectWriteSession turn, DesiredState.Target target, Revision revision) {
        ObjectRestore restoration = restorations.get(target.key());
        Manifest manifest = target.manifest();
        if (restoration == null) {
            Applier.apply(app, turn, manifest, revision);
            return;
        }
        ObjectWriteSession.View view = turn.view();
        ObjectState found = view.state();
        if (found != null && view.live() != null && PruneGuard.isOurs(view.live(), "", app.id)) {
            ObjectState resumed = restoration.adoptAfterCrash(found, manifest, view.context());
            app.mailbox.call(() -> app.tracker.revise(turn.object, resumed));
        }
        try {
            Applier.restore(app, turn, restoration.predecessor(manifest, view.context()), revision);
        } catch (ApiException e) {
            if (!e.isInvalid() || declaration.definitionOf(target.key()).isPresent()) {
                throw e;
            }
            throw new Refusal(e.text() + ". It was given the kept fields of " + restoration.file()
                    + ": if one of those is at fault, mend it under changes/ on the state branch");
        }
    }

    private List<DesiredState.Target> unwritten(List<DesiredState.Target> changes) {
        return changes.stream()
                .filter(target -> {
                    ManagedObject object = app.inventory.get(target.key());
                    return object == null || object.appliedUid.isEmpty();
                })
                .toList();
    }

    private static boolean isNew(ManagedObject object) {
        return object.live == null && object.appliedUid.isEmpty();
    }

    private static boolean isCloud(ManagedObject object, DesiredState.Target target) {
        return (object.resource != null && object.resource.crossplane())
                || CloudKinds.isCloud(target.manifest().tree());
    }

    private Optional<String> reasonToWait(DesiredState.Target target, boolean cloud) {
        try {
            FolderRecord record = record(cloud ? PATIENCE : GLANCE);
            // First, since it is a reason whatever is wrong with sync.yaml.
            boolean identified = record.object(target.key())
                    .filter(CloudIdentity::isOnRecord)
                    .isPresent();
            cloud |= identified;
            return !record.clusterUid().equals(app.services.cluster().uid()) && identified
                    ? Optional.of(
                            "another cluster's record shows what exists in the cloud already. Set spec.state.takeover to Restore to carry that over, or to Overwrite to create it all anew. To see what Restore would do, run "
                                    + CommandHint.of(app.sync(), "diff"))
                    : Optional.empty();
        } catch (BadRecordException | Refusal e) {
            return cloud
                    ? Optional.of(
                            "another cluster's record may show what exists in the cloud already, and " + unreadable(e))
                    : Optional.empty();
        }
    }

    /** One that exists is left as it is: an earlier attempt made it, or somebody who knows better. */
    private boolean create(Manifest child, DesiredState.Target parent) {
        ObjectKey key = child.key();
        if (declaration.targets.containsKey(key)) {
            return true;
        }
        Optional<ApiResource> resource = app.services.discovery().find(kinds -> DesiredState.resourceOf(child, kinds));
        if (resource.isEmpty()) {
            problems.unserved.put(
                    parent.key(),
                    parent + " waits for its composed " + key + ": "
                            + DesiredState.whyUnserved(
                                    child, app.services.discovery().kinds()));
            return false;
        }
        try {
            String collection = resource.get().path(key.namespace());
            if (app.api.find(resource.get().path(key)).isEmpty()) {
                app.api.create(
                        collection + "?fieldValidation=Strict&fieldManager=" + FieldManagers.RESTORE, child.tree());
            }
            return true;
        } catch (ApiException e) {
            throw new Refusal(
                    "its composed " + key + " cannot be restored: " + ApiErrors.explain(e, app.identity(), null));
        }
    }

    private static String unreadable(RuntimeException e) {
        return e instanceof BadRecordException
                ? "on the state branch, " + e.getMessage() + ". Mend that" + OR_OVERWRITE
                : "the state branch cannot be read: "
                        + String.valueOf(e.getMessage()).replaceFirst("\\.$", "") + ". This is tried again"
                        + OR_OVERWRITE;
    }

    /** @throws Refusal or {@link BadRecordException} */
    private FolderRecord record(Duration patience) {
        CompletableFuture<FolderRecord> answer = ask();
        Duration left = Duration.between(Instant.now(), asked.plus(patience));
        if (!answer.isDone() && !(left.isPositive() && app.mailbox.await(answer::isDone, left))) {
            if (!late.getAndSet(true)) {
                var _ = answer.whenComplete((_, _) -> app.mailbox.post(app.deployer::wake));
            }
            throw new Refusal("its server has not answered yet");
        }
        if (!late.get()) {
            app.mailbox.post(app.takeover::consumed);
        }
        if (answer.isCompletedExceptionally()) {
            Throwable cause = answer.exceptionNow();
            throw cause instanceof BadRecordException bad ? bad : new Refusal(String.valueOf(cause.getMessage()));
        }
        return answer.resultNow();
    }

    private synchronized CompletableFuture<FolderRecord> ask() {
        if (reading == null) {
            reading = app.mailbox.ask(app.takeover::read);
            asked = Instant.now();
            // The loop looks at what is awaited only after a message.
            var _ = reading.whenComplete((_, _) -> app.mailbox.post(() -> {}));
        }
        return reading;
    }
}
