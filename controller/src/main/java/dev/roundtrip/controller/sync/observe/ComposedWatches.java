package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.plan.restore.ComposedRef;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Watches the objects that composites and claims refer to, under the GitSync's identity. */
final class ComposedWatches {
    /** Up to so many objects are read one by one, since a list costs what exists. */
    private static final int FEW = 8;

    private record Scope(ApiResource resource, String namespace) {
        ObjectKey keyOf(ComposedRef ref) {
            return ref.key(resource.namespaced());
        }
    }

    /** @param keys how many references lead to each */
    private record Watch(Scope scope, Subscription subscription, Map<ObjectKey, Integer> keys) {}

    private final App app;
    private final Consumer<ObjectEvent> listener;
    private final Set<ComposedRef> due = new HashSet<>();
    private final Map<ComposedRef, Watch> followed = new HashMap<>();
    private final Map<ComposedRef, String> failed = new HashMap<>();
    private final Map<Scope, Watch> open = new HashMap<>();
    private boolean closed;

    ComposedWatches(App app, Consumer<ObjectEvent> listener) {
        this.app = app;
        this.listener = listener;
    }

    void want(ComposedRef ref, boolean wanted) {
        if (!wanted) {
            due.remove(ref);
            mended(ref);
            unfollow(ref);
        } else if (!followed.containsKey(ref) && !failed.containsKey(ref)) {
            due.add(ref);
        }
    }

    void retry() {
        due.addAll(failed.keySet());
    }

    boolean isDue() {
        return !closed && !due.isEmpty();
    }

    Collection<String> failures() {
        return failed.values();
    }

    /** From the one worker that changes what is wanted: returns once all that was due has been sighted or has failed. */
    void cover() {
        List<ComposedRef> refs = app.mailbox.ask(() -> {
            List<ComposedRef> taken = List.copyOf(due);
            due.clear();
            return taken;
        });
        try {
            ServedKinds kinds = kindsFor(refs);
            app.mailbox.ask(() -> follow(refs, kinds)).forEach(this::load);
        } catch (ApiException e) {
            app.mailbox.call(() -> refs.forEach(ref -> fail(ref, "Composed resources are not recorded: " + e.text())));
        }
    }

    void close() {
        closed = true;
        List.copyOf(followed.keySet()).forEach(this::unfollow);
    }

    private ServedKinds kindsFor(List<ComposedRef> refs) {
        Discovery discovery = app.services.discovery();
        ServedKinds known = discovery.kinds();
        boolean outdated = refs.stream().anyMatch(ref -> resourceOf(ref, known).isEmpty())
                || app.mailbox.ask(() -> refs.stream().anyMatch(failed::containsKey));
        return outdated ? discovery.refresh() : known;
    }

    private static Optional<ApiResource> resourceOf(ComposedRef ref, ServedKinds kinds) {
        return kinds.nearest(ref.group(), ref.kind(), ref.apiVersion());
    }

    private Map<Scope, List<ComposedRef>> follow(List<ComposedRef> refs, ServedKinds kinds) {
        Map<Scope, List<ComposedRef>> loads = new HashMap<>();
        for (ComposedRef ref : closed ? List.<ComposedRef>of() : refs) {
            ApiResource resource = resourceOf(ref, kinds).orElse(null);
            if (resource == null || (resource.namespaced() && ref.namespace().isEmpty())) {
                String why = resource == null ? "its kind is not served" : "the reference to it names no namespace";
                fail(ref, "The composed " + ref.kind() + " " + ref.name() + " is not recorded: " + why);
            } else if (!followed.containsKey(ref)) {
                Scope scope = new Scope(resource, resource.namespaced() ? ref.namespace() : "");
                Watch watch = open.computeIfAbsent(scope, this::subscribe);
                followed.put(ref, watch);
                watch.keys().merge(scope.keyOf(ref), 1, Integer::sum);
                watch.subscription().follow(List.of(scope.keyOf(ref)));
                loads.computeIfAbsent(scope, _ -> new ArrayList<>()).add(ref);
            }
        }
        return loads;
    }

    private Watch subscribe(Scope scope) {
        Subscription subscription = app.services
                .watches()
                .subscribe(
                        app.api,
                        scope.resource(),
                        scope.namespace(),
                        sighting -> app.mailbox.post(() -> listener.accept(sighting)));
        return new Watch(scope, subscription, new HashMap<>());
    }

    private void load(Scope scope, List<ComposedRef> refs) {
        Watch watch =
                app.mailbox.ask(() -> Optional.ofNullable(open.get(scope))).orElse(null);
        if (watch == null) {
            return;
        }
        List<ObjectKey> keys = refs.stream().map(scope::keyOf).toList();
        try {
            if (keys.size() > FEW) {
                watch.subscription().load(keys);
            } else {
                keys.forEach(key -> watch.subscription().load(List.of(key)));
            }
            app.mailbox.call(() -> refs.forEach(this::mended));
        } catch (ApiException e) {
            String why = ChildTracker.unrecorded(app, scope.resource(), scope.namespace(), e);
            app.mailbox.call(() -> refs.forEach(ref -> fail(ref, why)));
        }
    }

    private void fail(ComposedRef ref, String why) {
        unfollow(ref);
        if (!why.equals(failed.put(ref, why))) {
            app.status.touch();
        }
    }

    private void mended(ComposedRef ref) {
        if (failed.remove(ref) != null) {
            app.status.touch();
        }
    }

    private void unfollow(ComposedRef ref) {
        Watch watch = followed.remove(ref);
        if (watch == null) {
            return;
        }
        ObjectKey key = watch.scope().keyOf(ref);
        if (watch.keys().computeIfPresent(key, (_, count) -> count == 1 ? null : count - 1) == null) {
            watch.subscription().forget(key);
        }
        if (watch.keys().isEmpty()) {
            open.remove(watch.scope());
            watch.subscription().close();
        }
    }
}
