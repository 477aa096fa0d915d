package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.api.spec.StateSpec;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.ownership.ChangeAuthors;
import dev.roundtrip.controller.plan.restore.ComposedRef;
import dev.roundtrip.controller.plan.restore.DescendantGraph;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What operators made for a GitSync's objects: all that a Crossplane claim or composite refers to, and what
 * {@code state.children} names. They are recorded and nothing else, so nothing is remembered of them.
 */
public final class ChildTracker {
    /** How often to look for new kinds that a rule names. */
    private static final Duration REDISCOVERY = Duration.ofSeconds(30);

    private final App app;
    private final DescendantGraph lineage = new DescendantGraph();
    private final ComposedWatches composed;
    private final OwnedWatches owned;
    private final Mailbox.Timer retry;
    private final Backoff backoff = new Backoff();

    /** The last sighting of all that may be a child. */
    private final Map<ObjectKey, ObjectEvent> seen = new HashMap<>();

    private final Map<ObjectKey, Manifest> recorded = new HashMap<>();
    private final Set<ObjectKey> unsettled = new HashSet<>();
    private boolean enabled;

    /** Whether a pass is on its way. The first is the loop's own, once the managed objects are known. */
    private boolean scheduled = true;

    public ChildTracker(App app) {
        this.app = app;
        this.composed = new ComposedWatches(app, this::sighted);
        this.owned = new OwnedWatches(app, this::sighted);
        this.retry = app.mailbox.timer(() -> {
            composed.retry();
            owned.retry();
            schedule();
        });
    }

    /** The notice for a kind that cannot be watched. */
    static String unrecorded(App app, ApiResource resource, String namespace, ApiException cause) {
        return "The %s that operators made%s are not recorded: %s"
                .formatted(
                        resource.plural(),
                        namespace.isEmpty() ? "" : " in " + namespace,
                        cause.isForbidden()
                                ? "grant " + app.identity() + " the verbs get, list and watch"
                                : cause.text());
    }

    /** Whole live objects. */
    public Collection<Manifest> recorded() {
        return recorded.values();
    }

    public List<String> notices() {
        return Stream.concat(composed.failures().stream(), owned.failures().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** The spec has changed. */
    public void configure() {
        StateSpec state = app.sync().spec().state();
        if (owned.use(state.children()) || enabled != state.enabled()) {
            enabled = state.enabled();
            app.inventory.all().forEach(this::consider);
            schedule();
        }
    }

    /** A managed object may have changed. */
    public void consider(ManagedObject object) {
        ObjectState state = enabled ? object.state : null;
        List<ComposedRef> references = state == null ? List.of() : ComposedRef.of(state.seen());
        DescendantGraph.Links ties = state == null || (references.isEmpty() && !owned.hasRules())
                ? null
                : new DescendantGraph.Links(state.uid(), references, List.of());
        if (lineage.setManaged(object.key, ties)) {
            owned.parent(object.key, ties != null);
            schedule();
        }
        if (seen.containsKey(object.key) && unsettled.add(object.key)) {
            schedule();
        }
    }

    /** From a worker: returns once every child that can be read is recorded, its own children included. */
    public synchronized void load() {
        while (app.mailbox.ask(this::settle)) {
            if (owned.cover()) {
                app.mailbox.call(() -> List.copyOf(seen.values()).forEach(this::tie));
            }
            composed.cover();
        }
    }

    public void close() {
        composed.close();
        owned.close();
    }

    private void schedule() {
        if (!scheduled) {
            scheduled = true;
            app.mailbox.spawn(this::load);
        }
    }

    private void sighted(ObjectEvent sighting) {
        ObjectKey key = sighting.key();
        ObjectEvent was = seen.get(key);
        if (was != null && !sighting.isAfter(was.version())) {
            return;
        }
        seen.put(key, sighting);
        Manifest live = sighting.live();
        Manifest before = recorded.get(key);
        if (before != null && live != null) {
            recorded.put(key, live);
            app.journal.childChanged(live, ChangeAuthors.of(before.tree(), live.tree(), app.services.managers()));
        }
        tie(sighting);
    }

    private void tie(ObjectEvent sighting) {
        Manifest live = sighting.live();
        if (lineage.setCandidate(sighting.key(), live == null ? null : tiesOf(live)) || live == null) {
            unsettled.add(sighting.key());
            schedule();
        }
    }

    /** Brings the record into line with all that has changed. Returns whether watches must be opened. */
    private boolean settle() {
        DescendantGraph.Changes touched = lineage.takeChanges();
        for (ComposedRef ref : touched.references()) {
            composed.want(ref, lineage.isReferenced(ref));
        }
        Stream.concat(touched.objects().stream(), unsettled.stream())
                .distinct()
                .sorted()
                .toList()
                .forEach(this::settle);
        unsettled.clear();
        scheduled = composed.isDue() || owned.isDue();
        if (!composed.failures().isEmpty() || !owned.failures().isEmpty()) {
            retry.setIfIdle(backoff.next());
        } else if (!scheduled) {
            backoff.reset();
            if (owned.hasRules()) {
                retry.setIfIdle(REDISCOVERY);
            }
        }
        return scheduled;
    }

    private void settle(ObjectKey key) {
        ObjectEvent sighting = seen.get(key);
        Manifest live = sighting == null ? null : sighting.live();
        ManagedObject managed = app.inventory.get(key);
        if (managed != null && managed.isRemembered()) {
            recorded.remove(key);
        } else if (live != null && lineage.descends(key)) {
            if (recorded.putIfAbsent(key, live) == null) {
                app.journal.childAppeared(live);
            }
        } else if (recorded.remove(key) != null) {
            app.journal.childRemoved(key, live == null);
        }
        if (live == null || !(lineage.descends(key) || lineage.hasOwners(key))) {
            seen.remove(key);
            lineage.setCandidate(key, null);
        }
    }

    private DescendantGraph.Links tiesOf(Manifest live) {
        JsonNode metadata = live.tree().path("metadata");
        JsonNode owners = owned.covers(live.key()) ? metadata.path("ownerReferences") : Json.ABSENT;
        return new DescendantGraph.Links(
                Json.text(metadata, "uid"),
                ComposedRef.of(live),
                owners.valueStream().map(owner -> Json.text(owner, "uid")).toList());
    }
}
