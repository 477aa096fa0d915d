package dev.roundtrip.controller.preview;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.KeptFieldStatus;
import dev.roundtrip.controller.apply.ApplyFailureAnalysis;
import dev.roundtrip.controller.apply.AutoscalerKinds;
import dev.roundtrip.controller.apply.DryRun;
import dev.roundtrip.controller.apply.WriteView;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiErrors;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.deletion.DeletionGuard;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.controller.plan.order.DeployPlan;
import dev.roundtrip.controller.plan.order.DeployPlanner;
import dev.roundtrip.controller.plan.order.DesiredObject;
import dev.roundtrip.controller.plan.order.ObjectSnapshot;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.plan.restore.ObjectRestore;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.render.SourceRenderer;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.writeback.format.ManifestDiff;
import dev.roundtrip.writeback.model.FieldRecord;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What deploying a render would do, from the planner and the dry runs that a real deploy uses. Nothing is written. */
public final class Preview {
    /**
     * All of it is redacted.
     *
     * @param diff a unified diff from live to planned, or the empty string
     * @param fields the kept fields afterwards, conflicts among them
     * @param failure why the object would be refused, or the empty string
     */
    public record Effect(ObjectKey key, String diff, List<KeptFieldStatus> fields, String failure) {
        public boolean differs() {
            return !diff.isEmpty()
                    || fields.stream().anyMatch(field -> field.outcome().equals(FieldRecord.CONFLICT));
        }
    }

    private static final int AT_ONCE = 16;

    private final Inspection cluster;
    private final PreviewSecrets secrets;
    private final GitSync sync;
    private final DesiredState declaration;
    private final RestorePreview restore;
    private final FieldManagers managers;
    private final boolean dryRuns;
    private final Map<ObjectKey, Autoscaler> autoscalers = new HashMap<>();
    private final Map<ObjectKey, Effect> effects = new ConcurrentHashMap<>();
    private final Set<String> notices = ConcurrentHashMap.newKeySet();

    /**
     * For a command, which plans as Apply mode would and knows people by the names that the controller has published.
     *
     * @throws Refusal if a deploy would refuse the render as a whole
     */
    public Preview(Inspection cluster, PreviewSecrets secrets, SourceRenderer.Result rendered, RestorePreview restore) {
        this(
                cluster,
                secrets,
                rendered,
                restore,
                new FieldManagers(cluster.sync.status().manualManagers()),
                true);
    }

    /** For the controller, which in Observe mode sends not even a dry run. */
    public Preview(Inspection cluster, PreviewSecrets secrets, SourceRenderer.Result rendered, FieldManagers managers) {
        this(
                cluster,
                secrets,
                rendered,
                RestorePreview.NONE,
                managers,
                cluster.sync.spec().mode() == GitSyncSpec.Mode.APPLY);
    }

    private Preview(
            Inspection cluster,
            PreviewSecrets secrets,
            SourceRenderer.Result rendered,
            RestorePreview restore,
            FieldManagers managers,
            boolean dryRuns) {
        this.managers = managers;
        this.dryRuns = dryRuns;
        this.restore = restore;
        RenderResult rendering = rendered.rendering();
        this.secrets = secrets;
        this.cluster = cluster;
        this.sync = cluster.sync;
        this.declaration = DesiredState.of(rendering, cluster.kinds, sync.targetNamespace(), DesiredState.NONE);
        if (declaration.isEmpty(!cluster.record.isEmpty()) && !sync.spec().allowEmpty()) {
            throw new Refusal(
                    "this renders no objects, so a deploy would change nothing. If that is meant, set spec.allowEmpty: true");
        }
        secrets.learn(rendered, declaration);
        notices.addAll(rendering.notices());
        findAutoscalers();
        Map<ObjectKey, ObjectSnapshot> actual = new ConcurrentHashMap<>();
        Parallel.forEach(
                declaration.objects(),
                AT_ONCE,
                object -> noteFailure(object, null, () -> actual.put(object.key(), read(object))));
        Set<ObjectKey> dropped = cluster.record.values().stream()
                .filter(object ->
                        object.owned() && !declaration.declares(object.key()) && !declaration.isHook(object.key()))
                .map(ObjectCheckpoint::key)
                .collect(Collectors.toSet());
        DeployPlan plan = DeployPlanner.plan(
                declaration.objects(), key -> actual.getOrDefault(key, fromCheckpoint(key)), List.of(), dropped);
        DryRun rehearsal = new DryRun(cluster.api, sync, declaration, plan.changedKeys(), false);
        Parallel.forEach(plan.only(object -> actual.containsKey(object.key())).steps(), AT_ONCE, step -> {
            ObjectSnapshot found =
                    Objects.requireNonNull(actual.get(step.object().key()));
            noteFailure(
                    step.object(),
                    found.live(),
                    () -> effects.put(step.object().key(), effectOf(step, found, rehearsal)));
        });
        PrunePreview prune = new PrunePreview(cluster, declaration, plan);
        notices.addAll(prune.notices);
        prune.pruned.forEach(this::addDeletion);
    }

    public List<Effect> effects() {
        return effects(_ -> true);
    }

    private List<Effect> effects(Predicate<ObjectKey> shown) {
        return new TreeMap<>(effects)
                .values().stream()
                        .filter(effect -> shown.test(effect.key()))
                        .map(effect -> new Effect(
                                cluster.redactor.key(effect.key()), effect.diff(), effect.fields(), effect.failure()))
                        .toList();
    }

    /** All of it as one text, in which what is not a diff is a comment. */
    public String text(Predicate<ObjectKey> shown) {
        List<Effect> all = effects(shown);
        Stream<String> fields = all.stream()
                .flatMap(effect -> effect.fields().stream())
                .map(field -> "%s: %s %s stays %s (%s); the chart says %s"
                        .formatted(
                                field.outcome(),
                                field.object(),
                                field.path(),
                                field.live(),
                                field.manager(),
                                field.declared().isEmpty() ? "nothing" : field.declared()));
        Stream<String> failures = all.stream()
                .map(Effect::failure)
                .filter(text -> !text.isEmpty())
                .map(text -> "refused: " + text);
        return Stream.of(failures, fields, notices().stream())
                        .flatMap(Function.identity())
                        .map(line -> "# " + line.replaceAll("\\p{Cntrl}", " ") + "\n")
                        .collect(Collectors.joining())
                + all.stream().map(Effect::diff).collect(Collectors.joining());
    }

    public List<String> notices() {
        return notices.stream()
                .sorted()
                .map(notice -> cluster.redactor.text(notice))
                .toList();
    }

    /** Reads what a running controller would know about the object. */
    private ObjectSnapshot read(DesiredObject object) {
        notices.addAll(object.notices());
        Manifest manifest = object.manifest();
        if (!object.error().isEmpty()) {
            throw new Refusal(object.error());
        }
        if (DesiredState.resourceOf(manifest, cluster.kinds).isEmpty()
                && declaration.definitionOf(object.key()).isEmpty()) {
            throw new Refusal(DesiredState.whyUnserved(manifest, cluster.kinds));
        }
        ObjectCheckpoint known = cluster.record.get(object.key());
        ObjectNode live = cluster.live(object.key(), manifest.apiVersion()).orElse(null);
        if (live != null) {
            return new ObjectSnapshot(stateOf(known, manifest, live), Manifest.of(live), true);
        }
        // A missing object is created again, unless it is a Job that has finished.
        return known != null && known.standing() == ObjectCheckpoint.Standing.EXPIRED
                ? fromCheckpoint(object.key())
                : ObjectSnapshot.UNKNOWN;
    }

    /** An object that the user cannot read must not count as changed, or its custom resources would get no dry run. */
    private ObjectSnapshot fromCheckpoint(ObjectKey key) {
        ObjectCheckpoint known = cluster.record.get(key);
        return new ObjectSnapshot(known == null ? null : known.state(), null, true);
    }

    /** An unchanged object has an effect too if it has drift, which would be undone. */
    private Effect effectOf(DeployPlan.Step step, ObjectSnapshot actual, DryRun rehearsal) {
        ObjectKey key = step.object().key();
        Manifest manifest = step.object().manifest();
        Manifest live = actual.live();
        boolean enforced =
                step.action() == DeployPlan.Action.UNCHANGED && live != null && !WritePolicy.isReconcileDisabled(live);
        if (step.action() != DeployPlan.Action.APPLY && !enforced) {
            return new Effect(key, "", List.of(), "");
        }
        ObjectCheckpoint known = cluster.record.get(key);
        WriteView view = new WriteView(
                DesiredState.resourceOf(manifest, cluster.kinds)
                        .map(served -> served.path(key))
                        .orElse(""),
                live == null ? null : actual.state(),
                known != null && !known.appliedUid().isEmpty(),
                live == null ? null : live.tree(),
                context(key, false));
        return plan(view, manifest, rehearsal);
    }
    /** Makes a refusal the object's effect. */
    private void noteFailure(DesiredObject object, @Nullable Manifest live, Runnable work) {
        try {
            work.run();
        } catch (Refusal | ApiException e) {
            Manifest[] quoted =
                    Stream.of(object.manifest(), live).filter(Objects::nonNull).toArray(Manifest[]::new);
            String why =
                    cluster.redactor.text(object + ": " + ApiErrors.explain(e, "yourself", object.manifest()), quoted);
            effects.put(object.key(), new Effect(object.key(), "", List.of(), why));
        }
    }

    private Effect plan(WriteView view, Manifest target, DryRun rehearsal) {
        ObjectNode live = view.live();
        if (live == null) {
            dryRun(view, target, rehearsal);
            boolean cloud = CloudKinds.isCloud(target.tree())
                    || DesiredState.resourceOf(target, cluster.kinds)
                            .filter(ApiResource::crossplane)
                            .isPresent();
            return restore.find(target.key(), cloud, cluster.redactor, notices::add)
                    .map(restoration -> restored(restoration, target, view.context()))
                    .orElseGet(() -> creation(target, target, List.of()));
        }
        ObjectState state = ApplyFailureAnalysis.stateFor(view, target);
        PlanContext context = view.context();
        ObjectNode answer = state.isAt(target) ? live : dryRun(view, target, rehearsal);
        ObjectNode planned = ObjectPlanner.predict(state, target, live, answer, context);
        ObjectState after = ObjectPlanner.carryKeptFields(state, target, context);
        secrets.compare(Manifest.of(ObjectContent.of(live)), Manifest.of(planned), target);
        return new Effect(
                target.key(),
                ManifestDiff.unified(
                        cluster.redactor, Manifest.of(ObjectContent.of(live)), Manifest.of(planned), target),
                FieldRecords.of(after, true, after.isHeld(context)).stream()
                        .map(FieldRecords.showing(cluster.redactor, after))
                        .toList(),
                "");
    }

    private Effect restored(ObjectRestore restoration, Manifest target, PlanContext context) {
        for (Manifest child : restoration.children()) {
            if (!declaration.declares(child.key())
                    && cluster.live(child.key(), child.apiVersion()).isEmpty()) {
                effects.put(child.key(), creation(child, null, List.of()));
            }
        }
        ObjectState state = restoration.predecessor(target, context);
        return creation(
                Manifest.of(ObjectPlanner.createBody(state, target, context)),
                target,
                FieldRecords.of(state, true, state.isHeld(context)).stream()
                        .map(FieldRecords.showing(cluster.redactor, state))
                        .toList());
    }

    private Effect creation(Manifest body, @Nullable Manifest declared, List<KeptFieldStatus> fields) {
        return new Effect(body.key(), ManifestDiff.unified(cluster.redactor, null, body, declared), fields, "");
    }

    private @Nullable ObjectNode dryRun(WriteView view, Manifest target, DryRun rehearsal) {
        try {
            return !dryRuns || view.path().isEmpty()
                    ? null
                    : rehearsal.of(view, target).orElse(null);
        } catch (ApiException e) {
            if (!ApiErrors.isDeniedByRbac(e)) {
                throw e;
            }
            notices.add(
                    "you may not dry-run changes to every kind, so some are estimated without the server's defaults");
            return null;
        }
    }

    private @Nullable ObjectState stateOf(@Nullable ObjectCheckpoint known, Manifest target, ObjectNode live) {
        // What has happened so far is judged as the controller judges it, in its present mode.
        PlanContext context = context(target.key(), sync.spec().mode() == GitSyncSpec.Mode.OBSERVE);
        if (!cluster.hasRecord()) {
            return ObjectPlanner.adoptWithoutCheckpoint(target, live, context);
        }
        ObjectState state = known == null ? null : known.state();
        if (state == null || !state.uid().equals(Json.text(live, "metadata", "uid"))) {
            return null;
        }
        boolean sameVersion = state.seen().apiVersion().equals(Json.text(live, "apiVersion"));
        return ObjectPlanner.resolve(
                        sameVersion ? state : ObjectPlanner.afterVersionChange(state, live), live, Json.ABSENT, context)
                .state();
    }

    private void addDeletion(DeletionGuard.Subject object) {
        ObjectKey key = object.live().key();
        Manifest content = Manifest.of(ObjectContent.of(object.live().tree()));
        effects.put(
                key,
                new Effect(
                        key, ManifestDiff.unified(cluster.redactor, content, null, object.declared()), List.of(), ""));
    }

    private PlanContext context(ObjectKey key, boolean observing) {
        return new PlanContext(
                managers.on(key).duringHook(cluster.head.hooks().isRunning()),
                Specs.rules(sync.spec()),
                autoscalers.get(key),
                observing,
                Instant.now(),
                cluster.holdsOn(key));
    }

    /** Those that the render declares, and those in the cluster that it would not prune. */
    private void findAutoscalers() {
        Consumer<JsonNode> add =
                scaler -> autoscalers.merge(Autoscaler.targetOf(scaler), Autoscaler.of(scaler), Autoscaler::and);
        Set<String> namespaces = new HashSet<>();
        for (DesiredObject target : declaration.objects()) {
            if (Autoscaler.isKind(target.key())) {
                add.accept(target.manifest().tree());
            }
            DesiredState.resourceOf(target.manifest(), cluster.kinds)
                    .filter(AutoscalerKinds::canScale)
                    .ifPresent(_ -> namespaces.add(target.key().namespace()));
        }
        for (String namespace : namespaces) {
            for (ApiResource kind : AutoscalerKinds.in(cluster.kinds)) {
                try {
                    cluster.api.list(kind, namespace, "", scaler -> {
                        if (!cluster.record.containsKey(ObjectKey.of(scaler))) {
                            add.accept(scaler);
                        }
                    });
                } catch (ApiException e) {
                    notices.add("cannot list " + kind.plural() + " in " + namespace + ", so only those in Git count");
                }
            }
        }
    }
}
