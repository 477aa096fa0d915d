package dev.roundtrip.controller.preview;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.ContestedNotice;
import dev.roundtrip.controller.api.status.KeptFieldStatus;
import dev.roundtrip.controller.checkpoint.ChartRelease;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.DeployLog;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.cluster.target.ClusterIdentity;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.controller.health.HealthChecker;
import dev.roundtrip.controller.health.VolumeClaims;
import dev.roundtrip.controller.plan.model.KnownHolds;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.redaction.AncestorSecrets;
import dev.roundtrip.controller.redaction.RedactorSetup;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.model.FieldRecord;
import dev.roundtrip.writeback.origin.Provenance;
import dev.roundtrip.writeback.redact.Redactor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/** A GitSync's record and objects as a command sees them: read once, with the user's own rights. */
public final class Inspection {

    /** @param key as it is shown, which {@link #unkeyed} undoes */
    public record Entry(ObjectKey key, String health, String message, List<KeptFieldStatus> fields) {
        public boolean isDropped() {
            return message.equals(DROPPED);
        }
    }

    private static final String DROPPED = "not in Git, and not pruned";
    private static final int READS_AT_ONCE = 16;

    final ApiServer api;
    final GitSync sync;
    final ServedKinds kinds;
    final Redactor redactor;
    final Map<ObjectKey, ObjectCheckpoint> record = new TreeMap<>();

    /** As the checkpoint has it, or as it can be assumed. */
    final Provenance provenance;

    /** Empty if the checkpoints of the GitSyncs above this one cannot be read. */
    final Optional<AncestorSecrets> ancestry;

    private final boolean complete;
    SyncCheckpoint head = SyncCheckpoint.EMPTY;

    /** @throws UnreadableCheckpointException or {@link ApiException} */
    public Inspection(ApiServer api, GitSync sync) {
        this(api, sync, new Discovery(api), ClusterIdentity.randomKey());
    }

    /** For one who looks again and again: kinds are read anew only when one is missing, and digests hold still. */
    public Inspection(ApiServer api, GitSync sync, Discovery discovery, byte[] digestKey) {
        this.api = api;
        this.sync = sync;
        List<String> faults = sync.spec().validationErrors();
        if (!faults.isEmpty()) {
            throw new Refusal("the spec is invalid: " + String.join("; ", faults));
        }
        this.redactor =
                new Redactor(digestKey, Specs.objectRules(sync.spec().state().redact()));
        boolean readable = true;
        Provenance stored = Provenance.UNTRACED;
        try {
            CheckpointStore.Contents contents = new CheckpointStore(api, sync).load();
            contents.objects().forEach(object -> record.put(object.key(), object));
            stored = RedactorSetup.load(redactor, sync.spec(), contents);
            head = contents.head();
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            readable = false;
        }
        this.complete = readable;
        this.provenance = stored;
        this.ancestry = readAncestry();
        RedactorSetup.useProvenance(redactor.knowledge(), sync.spec(), provenance);
        ServedKinds known = discovery.kinds();
        this.kinds = record.values().stream().allMatch(object -> serves(known, object)) ? known : discovery.refresh();
    }

    private static boolean serves(ServedKinds kinds, ObjectCheckpoint object) {
        ObjectState state = object.state();
        String apiVersion = state == null ? "" : state.seen().apiVersion();
        return kinds.nearest(object.key().group(), object.key().kind(), apiVersion)
                .filter(resource -> state == null || resource.apiVersion().equals(apiVersion))
                .isPresent();
    }

    /** For the controller, which has the record at hand. */
    public Inspection(
            ApiServer api,
            GitSync sync,
            ServedKinds kinds,
            Redactor redactor,
            SyncCheckpoint head,
            List<ObjectCheckpoint> objects) {
        this.api = api;
        this.sync = sync;
        this.kinds = kinds;
        this.redactor = redactor;
        this.head = head;
        this.provenance = head.provenance();
        this.ancestry = Optional.of(AncestorSecrets.NONE);
        this.complete = true;
        objects.forEach(object -> record.put(object.key(), object));
    }

    /** Empty if the checkpoint cannot be read. */
    public DeployLog deploys() {
        return head.deploys();
    }

    public Optional<ChartRelease> release() {
        return head.release();
    }

    /** False if the user may not list the Secrets that hold the record. */
    public boolean hasRecord() {
        return complete;
    }

    public Redactor redactor() {
        return redactor;
    }

    private Optional<AncestorSecrets> readAncestry() {
        try {
            AncestorSecrets read = AncestorSecrets.read(api, sync, Specs.references(sync));
            redactor.knowledge()
                    .inherit(read.ancestors().stream()
                            .map(AncestorSecrets.Ancestor::secrets)
                            .toList());
            return Optional.of(read);
        } catch (ApiException | UnreadableCheckpointException _) {
            return Optional.empty();
        }
    }

    /** The key of the object that is shown under a keyed name. Any other key stays as it is. */
    public ObjectKey unkeyed(ObjectKey shown) {
        return record.containsKey(shown)
                ? shown
                : record.keySet().stream()
                        .filter(key -> redactor.key(key).equals(shown))
                        .findFirst()
                        .orElse(shown);
    }

    /** The objects on record, without reading them. */
    public List<ObjectKey> keys() {
        return List.copyOf(record.keySet());
    }

    public List<Entry> entries() {
        Map<ObjectKey, Entry> entries = new ConcurrentHashMap<>();
        Parallel.forEach(record.values(), READS_AT_ONCE, object -> entries.put(object.key(), entry(object)));
        return List.copyOf(new TreeMap<>(entries).values());
    }

    /** Empty if the object does not exist, or its kind is not served. */
    Optional<ObjectNode> live(ObjectKey key, String apiVersion) {
        return kinds.nearest(key.group(), key.kind(), apiVersion).flatMap(resource -> api.find(resource.path(key)));
    }

    List<FieldRecord> fieldsOf(ObjectState state) {
        boolean undoing =
                sync.spec().mode() == GitSyncSpec.Mode.APPLY && !sync.spec().suspend();
        // What the checkpoint lists as undone has yet to be: the drift leaves it once that has succeeded.
        String pending =
                ContestedNotice.about(sync.status(), redactor.key(state.key())).isPresent() ? "contested" : "undoing";
        return FieldRecords.of(state, undoing, isHeld(state)).stream()
                .map(field -> field.outcome().equals(FieldRecord.UNDONE)
                        ? new FieldRecord(field.path(), field.by(), field.declared(), field.live(), pending)
                        : field)
                .toList();
    }

    public boolean isHeld(ObjectState state) {
        return state.isHeld(holdsOn(state.key()), Instant.now());
    }

    KnownHolds holdsOn(ObjectKey key) {
        return sync.status().holds().isEmpty()
                ? KnownHolds.NONE
                : KnownHolds.of(sync.status(), redactor.key(key).toString());
    }

    /** Someone who may not read the StorageClass goes by the controller, which finds the app healthy only if it waits. */
    private boolean waitsForPods(String storageClass) {
        try {
            return api.find(ApiResource.STORAGE_CLASSES.path("", storageClass))
                    .filter(VolumeClaims::waitsForPods)
                    .isPresent();
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return sync.status()
                    .condition(ConditionType.HEALTHY)
                    .filter(healthy -> healthy.status() == Condition.Status.TRUE)
                    .isPresent();
        }
    }

    Entry entry(ObjectCheckpoint object) {
        ObjectState state = object.state();
        List<KeptFieldStatus> fields = state == null
                ? List.of()
                : fieldsOf(state).stream()
                        .map(FieldRecords.showing(redactor, state))
                        .toList();
        ObjectKey shown = redactor.key(object.key());
        String note = object.standing().isInGit() ? "" : DROPPED;
        try {
            return live(object.key(), state == null ? "" : state.seen().apiVersion())
                    .map(live -> {
                        boolean crossplane = kinds.nearest(
                                        object.key().group(), object.key().kind(), "")
                                .filter(ApiResource::crossplane)
                                .isPresent();
                        Health health =
                                HealthChecker.builtIn(this::waitsForPods).check(live, crossplane);
                        return new Entry(
                                shown,
                                health.state().toString(),
                                note.isEmpty() ? redactor.text(health.message(), Manifest.of(live)) : note,
                                fields);
                    })
                    .orElseGet(() -> object.standing() == ObjectCheckpoint.Standing.EXPIRED
                            ? new Entry(shown, Health.State.HEALTHY.toString(), "finished, and removed since", fields)
                            : new Entry(shown, "Missing", "", fields));
        } catch (ApiException e) {
            return new Entry(shown, "Unknown", e.isForbidden() ? "you may not read it" : e.text(), fields);
        }
    }
}
