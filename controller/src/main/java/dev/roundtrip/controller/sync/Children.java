package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.api.State;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Backoff;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.cluster.Sighting;
import dev.roundtrip.controller.plan.Authors;
import dev.roundtrip.controller.plan.Composed;
import dev.roundtrip.controller.plan.Lineage;
import dev.roundtrip.controller.plan.ObjectState;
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
final class Children {
    /** How often to look for new kinds that a rule names. */
    private static final Duration REDISCOVERY = Duration.ofSeconds(30);

    private final App app;
    private final Lineage lineage = new Lineage();
    private final ComposedWatches composed;
    private final OwnedWatches owned;
    private final Mailbox.Timer retry;
    private final Backoff backoff = new Backoff();

    /** The last sighting of all that may be a child. */
    private final Map<ObjectKey, Sighting> seen = new HashMap<>();

    private final Map<ObjectKey, Manifest> recorded = new HashMap<>();
    private final Set<ObjectKey> unsettled = new HashSet<>();
    private boolean enabled;

    /** Whether a pass is on its way. The first is the loop's own, once the managed objects are known. */
    private boolean scheduled = true;

    Children(App app) {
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
    static String unrecorded(App app, Resource resource, String namespace, ApiException cause) {
        return "The %s that operators made%s are not recorded: %s"
                .formatted(
                        resource.plural(),
                        namespace.isEmpty() ? "" : " in " + namespace,
                        cause.isForbidden()
                                ? "grant " + app.identity() + " the verbs get, list and watch"
                                : cause.text());
    }

    /** Whole live objects. */
    Collection<Manifest> recorded() {
        return recorded.values();
    }

    List<String> notices() {
        return Stream.concat(composed.failures().stream(), owned.failures().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** The spec has changed. */
    void configure() {
        State state = app.sync().spec().state();
        if (owned.use(state.children()) || enabled != state.enabled()) {
            enabled = state.enabled();
            app.inventory.all().forEach(this::consider);
            schedule();
        }
    }

    /** A managed object may have changed. */
    void consider(Tracked object) {
        ObjectState state = enabled ? object.state : null;
        List<Composed> references = state == null ? List.of() : Composed.of(state.seen());
        Lineage.Ties ties = state == null || (references.isEmpty() && !owned.hasRules())
                ? null
                : new Lineage.Ties(state.uid(), references, List.of());
        if (lineage.root(object.key, ties)) {
            owned.parent(object.key, ties != null);
            schedule();
        }
        if (seen.containsKey(object.key) && unsettled.add(object.key)) {
            schedule();
        }
    }

    /** From a worker: returns once every child that can be read is recorded, its own children included. */
    synchronized void load() {
        while (app.mailbox.ask(this::settle)) {
            if (owned.cover()) {
                app.mailbox.call(() -> List.copyOf(seen.values()).forEach(this::tie));
            }
            composed.cover();
        }
    }

    void close() {
        composed.close();
        owned.close();
    }

    private void schedule() {
        if (!scheduled) {
            scheduled = true;
            app.mailbox.spawn(this::load);
        }
    }

    private void sighted(Sighting sighting) {
        ObjectKey key = sighting.key();
        Sighting was = seen.get(key);
        if (was != null && !sighting.isAfter(was.version())) {
            return;
        }
        seen.put(key, sighting);
        Manifest live = sighting.live();
        Manifest before = recorded.get(key);
        if (before != null && live != null) {
            recorded.put(key, live);
            app.journal.childChanged(live, Authors.of(before.tree(), live.tree(), app.services.managers()));
        }
        tie(sighting);
    }

    private void tie(Sighting sighting) {
        Manifest live = sighting.live();
        if (lineage.other(sighting.key(), live == null ? null : tiesOf(live)) || live == null) {
            unsettled.add(sighting.key());
            schedule();
        }
    }

    /** Brings the record into line with all that has changed. Returns whether watches must be opened. */
    private boolean settle() {
        Lineage.Touched touched = lineage.touched();
        for (Composed ref : touched.references()) {
            composed.want(ref, lineage.isWanted(ref));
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
        Sighting sighting = seen.get(key);
        Manifest live = sighting == null ? null : sighting.live();
        Tracked managed = app.inventory.get(key);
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
            lineage.other(key, null);
        }
    }

    private Lineage.Ties tiesOf(Manifest live) {
        JsonNode metadata = live.tree().path("metadata");
        JsonNode owners = owned.covers(live.key()) ? metadata.path("ownerReferences") : Json.ABSENT;
        return new Lineage.Ties(
                Json.text(metadata, "uid"),
                Composed.of(live),
                owners.valueStream().map(owner -> Json.text(owner, "uid")).toList());
    }
}
