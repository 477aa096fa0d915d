package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.metrics.GitSyncMetrics;
import dev.roundtrip.controller.plan.model.ParsedFieldRule;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.deploy.DeployScheduler;
import dev.roundtrip.controller.sync.drift.DriftReverter;
import dev.roundtrip.controller.sync.drift.HoldManager;
import dev.roundtrip.controller.sync.journal.FolderTakeover;
import dev.roundtrip.controller.sync.journal.StateBranchRecorder;
import dev.roundtrip.controller.sync.observe.AutoscalerWatcher;
import dev.roundtrip.controller.sync.observe.ChangeProcessor;
import dev.roundtrip.controller.sync.observe.ChildTracker;
import dev.roundtrip.controller.sync.observe.ObjectWatcher;
import dev.roundtrip.controller.sync.observe.Quarantine;
import dev.roundtrip.controller.sync.report.CommitStatusReporter;
import dev.roundtrip.controller.sync.report.StatusWriter;
import dev.roundtrip.controller.sync.run.HookObjects;
import dev.roundtrip.controller.sync.secret.SecretTracker;
import dev.roundtrip.controller.sync.state.CheckpointWriter;
import dev.roundtrip.controller.sync.state.DeployHistory;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.write.OwnerResolver;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.model.ObjectRule;
import dev.roundtrip.writeback.redact.Redactor;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** The parts of one GitSync's loop, and what they all need. Unless a part says otherwise, it is for the loop's thread. */
public final class App {
    /** For a deploy, and again for undoing. More would be no faster. */
    public static final int WRITES_AT_ONCE = 24;

    private static final Logger LOG = LoggerFactory.getLogger(App.class);

    public final String id;
    public final Services services;

    /** Acts as the GitSync's identity. */
    public final ApiServer api;

    /** The same identity, for requests that must not wait behind any deploy. */
    public final ApiServer undoApi;

    /** Acts as the controller, for this GitSync's checkpoint and finalizer. */
    final ApiServer ownApi;

    public final Mailbox mailbox;
    public final SecretTracker redaction;
    public final GitSyncMetrics meters;
    public final Inventory inventory;
    public final CheckpointWriter recorder;
    public final ObjectWatcher lookout;
    public final AutoscalerWatcher autoscalers;
    public final Quarantine quarantine;
    public final ChangeProcessor tracker;
    public final DriftReverter healer;
    public final HoldManager holds;
    public final DeployHistory deploys;
    public final StateBranchRecorder journal;
    public final DeployScheduler deployer;
    public final StatusWriter status;
    public final CommitStatusReporter reporter;
    public final HookObjects hookObjects;
    public final ChildTracker children;
    public final FolderTakeover takeover;
    public final OwnerResolver claims;

    /** From any thread: the loop is about to end, and may have a successor. */
    public volatile boolean stopping;

    /** False while starting, ending or without a valid spec. */
    private boolean active;

    private boolean warm;

    private volatile GitSync sync;
    private volatile Redactor redactor;
    private List<ParsedFieldRule> rules = List.of();
    private List<ObjectRule> redacted = List.of();

    App(Services services, GitSync sync, Mailbox mailbox) {
        this.id = sync.id();
        this.services = services;
        this.sync = sync;
        ApiServer identity = services.api().as(services.settings().identityOf(sync));
        this.api = services.lanes().deploys(identity, id);
        this.undoApi = services.lanes().undos(identity, id);
        this.ownApi = services.lanes().checkpoints(services.api(), id);
        this.mailbox = mailbox;
        this.redaction = new SecretTracker(this);
        this.redactor = new Redactor(digestKey(), redacted, redaction.knowledge);
        this.meters = services.metrics().of(sync);
        meters.followQueue(mailbox::depth);
        this.inventory = new Inventory(this);
        this.children = new ChildTracker(this);
        this.takeover = new FolderTakeover(this);
        this.claims = new OwnerResolver(this);
        this.recorder = new CheckpointWriter(this, new CheckpointStore(ownApi, sync));
        this.deploys = new DeployHistory(recorder, sync.status().history());
        this.lookout = new ObjectWatcher(this);
        this.autoscalers = new AutoscalerWatcher(this);
        this.quarantine = new Quarantine(mailbox, inventory, lookout);
        this.tracker = new ChangeProcessor(this);
        this.holds = new HoldManager(this, sync);
        this.healer = new DriftReverter(this);
        this.journal = new StateBranchRecorder(this);
        this.hookObjects = new HookObjects(this);
        this.deployer = new DeployScheduler(this);
        this.status = new StatusWriter(this, sync);
        this.reporter = new CommitStatusReporter(this, sync);
    }

    /** From any thread. During a rollback, its {@code helm} and {@code kustomize} are those that are deployed. */
    public GitSync sync() {
        return sync;
    }

    /** The rules of an invalid spec are passed over, and the last valid ones stay. */
    void update(GitSync latest) {
        sync = DeployInputs.effective(latest, recorder.head().deploys());
        if (latest.spec().validationErrors().isEmpty()) {
            rules = Specs.rules(latest.spec());
            children.configure();
            List<ObjectRule> redact = Specs.objectRules(latest.spec().state().redact());
            if (!redact.equals(redacted)) {
                redacted = redact;
                redactor = new Redactor(digestKey(), redact, redaction.knowledge);
            }
        }
        redaction.configure();
    }

    /** From any thread. */
    public Redactor redactor() {
        return redactor;
    }

    /** From any thread. */
    public byte[] digestKey() {
        return api.user().isEmpty()
                ? services.cluster().digestKey()
                : services.cluster().digestKeyOf(id);
    }

    public boolean isObserving() {
        return sync.spec().mode() == GitSyncSpec.Mode.OBSERVE;
    }

    /** Whether the object's drift is to be undone, and not only reported. */
    public boolean enforces(ManagedObject object) {
        WritePolicy handling = object.state == null ? WritePolicy.FULL : WritePolicy.of(object.state);
        return object.owned
                && (handling.updates() || (handling == WritePolicy.CREATE_ONLY && object.isMissing()))
                && object.standing != ObjectCheckpoint.Standing.RETIRED
                && !isObserving()
                && !sync.spec().suspend();
    }

    public boolean undoes(ManagedObject object) {
        return active && warm && enforces(object);
    }

    void activate(boolean on) {
        active = on && !stopping;
        deployer.enable(active);
        healer.considerAll();
    }

    /**
     * The newest commit has been rendered, or cannot be had for now. Undoing waits for this after a start, lest it bring
     * back what Git has dropped in the meantime.
     */
    public void firstRenderKnown() {
        if (!warm) {
            warm = true;
            healer.considerAll();
        }
    }

    public PlanContext context(ObjectKey key) {
        return new PlanContext(
                services.managers().on(key).duringHook(recorder.head().hooks().isRunning()),
                rules,
                autoscalers.of(key),
                isObserving(),
                Instant.now(),
                holds.about(key));
    }

    /** From any thread. */
    public ObjectNode marked(ObjectNode body) {
        return mark(body, id);
    }

    public static ObjectNode mark(ObjectNode body, String sync) {
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(MetadataKeys.SYNC, sync);
        return body;
    }

    public String identity() {
        return api.user().isEmpty() ? "the controller's service account" : api.user();
    }

    public String path(ManagedObject object, FieldPath path) {
        return redactor.path(
                object.key,
                path,
                object.state == null ? Json.ABSENT : object.state.seen().tree());
    }

    /** A failure in redacted words. The server may quote any version of the object. */
    public String explain(ManagedObject object, Throwable failure, @Nullable Manifest target) {
        Manifest[] quoted = Stream.of(target, object.live, object.declared())
                .filter(Objects::nonNull)
                .toArray(Manifest[]::new);
        return redactor.text(ApiErrors.explain(failure, identity(), target), quoted);
    }

    /** From any thread, as are the other ways to say something. */
    public void log(String message) {
        LOG.atWarn().addKeyValue("sync", id).log("{}", redactor.text(message));
    }

    public void announce(String reason, String message) {
        say(false, reason, message);
    }

    public void warn(String reason, String message) {
        say(true, reason, message);
    }

    /** A line in the log for one thing done to one object, of which there are too many for Events. */
    public void did(String reason, ObjectKey object, String message) {
        LOG.atInfo()
                .addKeyValue("sync", id)
                .addKeyValue("reason", reason)
                .addKeyValue("object", redactor.key(object))
                .log("{}", redactor.text(message));
    }

    private void say(boolean warning, String reason, String message) {
        String safe = redactor.text(message);
        (warning ? LOG.atWarn() : LOG.atInfo())
                .addKeyValue("sync", id)
                .addKeyValue("reason", reason)
                .log("{}", safe);
        services.events().post(sync, warning, reason, safe);
    }
}
