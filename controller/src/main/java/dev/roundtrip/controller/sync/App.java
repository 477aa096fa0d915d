package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.plan.Context;
import dev.roundtrip.controller.plan.Handling;
import dev.roundtrip.controller.plan.Rule;
import dev.roundtrip.controller.record.RecordStore;
import dev.roundtrip.controller.record.Remembered;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.ObjectRule;
import dev.roundtrip.writeback.Redactor;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** The parts of one GitSync's loop, and what they all need. Unless a part says otherwise, it is for the loop's thread. */
final class App {
    /** For a deploy, and again for undoing. More would be no faster. */
    static final int WRITES_AT_ONCE = 24;

    private static final Logger LOG = LoggerFactory.getLogger(App.class);

    final String id;
    final Services services;

    /** Acts as the GitSync's identity. */
    final ApiServer api;

    /** The same identity, for requests that must not wait behind any deploy. */
    final ApiServer undoApi;

    /** Acts as the controller, for this GitSync's checkpoint and finalizer. */
    final ApiServer ownApi;

    final Mailbox mailbox;
    final Redaction redaction;
    final Meters meters;
    final Inventory inventory;
    final Recorder recorder;
    final Lookout lookout;
    final Autoscalers autoscalers;
    final Quarantine quarantine;
    final Tracker tracker;
    final Healer healer;
    final Holds holds;
    final DeployHistory deploys;
    final Journal journal;
    final Deployer deployer;
    final StatusWriter status;
    final CommitReporter reporter;
    final HookObjects hookObjects;
    final Children children;
    final Takeover takeover;
    final Claims claims;

    /** From any thread: the loop is about to end, and may have a successor. */
    volatile boolean stopping;

    /** False while starting, ending or without a valid spec. */
    private boolean active;

    private boolean warm;

    private volatile GitSync sync;
    private volatile Redactor redactor;
    private List<Rule> rules = List.of();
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
        this.redaction = new Redaction(this);
        this.redactor = new Redactor(digestKey(), redacted, redaction.knowledge);
        this.meters = services.metrics().of(sync);
        meters.followQueue(mailbox::depth);
        this.inventory = new Inventory(this);
        this.children = new Children(this);
        this.takeover = new Takeover(this);
        this.claims = new Claims(this);
        this.recorder = new Recorder(this, new RecordStore(ownApi, sync));
        this.deploys = new DeployHistory(recorder, sync.status().history());
        this.lookout = new Lookout(this);
        this.autoscalers = new Autoscalers(this);
        this.quarantine = new Quarantine(mailbox, inventory, lookout);
        this.tracker = new Tracker(this);
        this.holds = new Holds(this, sync);
        this.healer = new Healer(this);
        this.journal = new Journal(this);
        this.hookObjects = new HookObjects(this);
        this.deployer = new Deployer(this);
        this.status = new StatusWriter(this, sync);
        this.reporter = new CommitReporter(this, sync);
    }

    /** From any thread. During a rollback, its {@code helm} and {@code kustomize} are those that are deployed. */
    GitSync sync() {
        return sync;
    }

    /** The rules of an invalid spec are passed over, and the last valid ones stay. */
    void update(GitSync latest) {
        sync = DeployInputs.effective(latest, recorder.head().deploys());
        if (latest.spec().faults().isEmpty()) {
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
    Redactor redactor() {
        return redactor;
    }

    /** From any thread. */
    byte[] digestKey() {
        return api.user().isEmpty()
                ? services.cluster().digestKey()
                : services.cluster().digestKeyOf(id);
    }

    boolean isObserving() {
        return sync.spec().mode() == GitSyncSpec.Mode.OBSERVE;
    }

    /** Whether the object's drift is to be undone, and not only reported. */
    boolean enforces(Tracked object) {
        Handling handling = object.state == null ? Handling.FULL : Handling.of(object.state);
        return object.owned
                && (handling.updates() || (handling == Handling.CREATE_ONLY && object.isMissing()))
                && object.standing != Remembered.Standing.RETIRED
                && !isObserving()
                && !sync.spec().suspend();
    }

    boolean undoes(Tracked object) {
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
    void firstRenderKnown() {
        if (!warm) {
            warm = true;
            healer.considerAll();
        }
    }

    Context context(ObjectKey key) {
        return new Context(
                services.managers().on(key).duringHook(recorder.head().hooks().isRunning()),
                rules,
                autoscalers.of(key),
                isObserving(),
                Instant.now(),
                holds.about(key));
    }

    /** From any thread. */
    ObjectNode marked(ObjectNode body) {
        return mark(body, id);
    }

    static ObjectNode mark(ObjectNode body, String sync) {
        body.withObjectProperty("metadata").withObjectProperty("annotations").put(Markers.SYNC, sync);
        return body;
    }

    String identity() {
        return api.user().isEmpty() ? "the controller's service account" : api.user();
    }

    String path(Tracked object, FieldPath path) {
        return redactor.path(
                object.key,
                path,
                object.state == null ? Json.ABSENT : object.state.seen().tree());
    }

    /** A failure in redacted words. The server may quote any version of the object. */
    String explain(Tracked object, Throwable failure, @Nullable Manifest target) {
        Manifest[] quoted = Stream.of(target, object.live, object.declared())
                .filter(Objects::nonNull)
                .toArray(Manifest[]::new);
        return redactor.text(Refusal.explain(failure, identity(), target), quoted);
    }

    /** From any thread, as are the other ways to say something. */
    void log(String message) {
        LOG.atWarn().addKeyValue("sync", id).log("{}", redactor.text(message));
    }

    void announce(String reason, String message) {
        say(false, reason, message);
    }

    void warn(String reason, String message) {
        say(true, reason, message);
    }

    /** A line in the log for one thing done to one object, of which there are too many for Events. */
    void did(String reason, ObjectKey object, String message) {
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
