package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.Discovery;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.cluster.watch.Watches;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.controller.health.VolumeClaims;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a GitSync's objects watched, under its identity and at a version that is served. */
public final class ObjectWatcher {
    private static final int LISTS_AT_ONCE = 8;

    private record Scope(ApiResource resource, String namespace) {
        /** Unlike {@link #toString}, it tells apart kinds of one name in different groups. */
        String path() {
            return resource.path(namespace);
        }

        @Override
        public String toString() {
            return resource.plural() + (namespace.isEmpty() ? "" : " in " + namespace);
        }
    }

    private record Load(Subscription subscription, Scope scope, List<ObjectKey> keys) {}

    public final StorageClasses storageClasses;

    private final App app;
    private final Map<Scope, Subscription> subscriptions = new HashMap<>();
    private final Map<Scope, String> broken = new HashMap<>();
    private final Mailbox.Timer retry;
    private final Backoff backoff = new Backoff();
    private boolean closed;

    public ObjectWatcher(App app) {
        this.app = app;
        this.storageClasses = new StorageClasses(
                app.services.watches(), app.services.api(), () -> app.mailbox.post(() -> app.tracker.judgeClaims()));
        this.retry = app.mailbox.timer(() -> app.mailbox.spawn(() -> watchRemembered(true)));
    }

    /**
     * From a worker: watches these objects, and returns once a sighting of each is in. The result has those that could
     * not be listed.
     */
    public Map<ObjectKey, ApiException> watch(Map<ObjectKey, ApiResource> wanted) {
        Map<ObjectKey, ApiException> failures = new ConcurrentHashMap<>();
        Parallel.forEach(app.mailbox.ask(() -> subscribe(wanted)), LISTS_AT_ONCE, load -> {
            try {
                app.autoscalers.watch(load.scope().resource(), load.scope().namespace());
                if (load.keys().stream().anyMatch(VolumeClaims::isClaim)) {
                    storageClasses.watch();
                }
                load.subscription().load(load.keys());
            } catch (ApiException e) {
                load.keys().forEach(key -> failures.put(key, e));
            } catch (CancellationException e) {
                // Either this worker is being stopped, or the objects were forgotten meanwhile and the watch closed.
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
        });
        return failures;
    }

    /** From a worker: watches all that is remembered, and goes on trying for whatever fails. */
    public void watchRemembered(boolean rediscover) {
        boolean complete;
        try {
            Discovery discovery = app.services.discovery();
            ServedKinds known = rediscover ? discovery.refresh() : discovery.kinds();
            boolean stale = !rediscover
                    && app.mailbox.ask(() -> locate(known).size() < remembered().size());
            ServedKinds kinds = stale ? discovery.refresh() : known;
            Map<ObjectKey, ApiResource> wanted = app.mailbox.ask(() -> locate(kinds));
            // Secrets first, since a value that one has got meanwhile may have been copied to another object.
            Map<ObjectKey, ApiResource> secrets = new HashMap<>(wanted);
            secrets.keySet().removeIf(key -> !key.isSecret());
            wanted.keySet().removeIf(ObjectKey::isSecret);
            complete = watch(secrets).isEmpty();
            complete &= watch(wanted).isEmpty();
            complete &= app.mailbox.ask(() -> settleUnserved(kinds));
        } catch (ApiException e) {
            complete = false;
        }
        boolean done = complete;
        app.mailbox.call(() -> {
            if (done) {
                backoff.reset();
            } else {
                retry.set(backoff.next());
            }
        });
    }

    public void forget(ObjectKey key) {
        subscriptions.entrySet().removeIf(entry -> {
            Subscription subscription = entry.getValue();
            if (!entry.getKey().equals(new Scope(entry.getKey().resource(), key.namespace()))) {
                return false;
            }
            subscription.forget(key);
            if (subscription.isEmpty()) {
                subscription.close();
                broken.remove(entry.getKey());
                app.status.readyGuard.watchEnded(entry.getKey().path());
            }
            return subscription.isEmpty();
        });
    }

    /** Why some objects cannot be guarded, if some cannot. */
    public Collection<String> failures() {
        return broken.values();
    }

    public void close() {
        closed = true;
        storageClasses.close();
        subscriptions.values().forEach(Subscription::close);
        subscriptions.clear();
    }

    private List<ManagedObject> remembered() {
        return app.inventory.all().stream().filter(ManagedObject::isRemembered).toList();
    }

    private Map<ObjectKey, ApiResource> locate(ServedKinds kinds) {
        Map<ObjectKey, ApiResource> located = new HashMap<>();
        for (ManagedObject object : remembered()) {
            String version = object.resource != null ? object.resource.apiVersion() : apiVersionOf(object);
            kinds.nearest(object.key.group(), object.key.kind(), version)
                    .ifPresent(resource -> located.put(object.key, resource));
        }
        return located;
    }

    /** A kind that has gone took its objects with it. Returns whether nothing is left to wait for. */
    private boolean settleUnserved(ServedKinds kinds) {
        boolean settled = true;
        for (ManagedObject object : remembered()) {
            String version = apiVersionOf(object);
            if (kinds.nearest(object.key.group(), object.key.kind(), version).isEmpty()) {
                settled = false;
                if (!kinds.isUnavailable(version) && !object.busy && !object.isMissing()) {
                    app.tracker.sighted(object, new ObjectEvent(object.key, "", null, true));
                }
            }
        }
        return settled;
    }

    private static String apiVersionOf(ManagedObject object) {
        return Objects.requireNonNull(object.declared()).apiVersion();
    }

    private List<Load> subscribe(Map<ObjectKey, ApiResource> wanted) {
        if (closed) {
            // A worker outlives the loop's watches for a moment, and nobody would close what it opened.
            throw new CancellationException();
        }
        Map<Scope, List<ObjectKey>> loads = new HashMap<>();
        wanted.forEach((key, resource) -> {
            ManagedObject object = app.inventory.track(key);
            if (object.resource != null && !object.resource.equals(resource)) {
                forget(key);
                object.loaded = false;
                object.inbox.clear();
            }
            object.resource = resource;
            if (!object.loaded || object.version.isEmpty()) {
                loads.computeIfAbsent(new Scope(resource, key.namespace()), _ -> new ArrayList<>())
                        .add(key);
            }
        });
        return loads.entrySet().stream()
                .map(load -> {
                    Subscription subscription = subscriptions.computeIfAbsent(load.getKey(), this::open);
                    subscription.follow(load.getValue());
                    return new Load(subscription, load.getKey(), load.getValue());
                })
                .toList();
    }

    private Subscription open(Scope scope) {
        return app.services.watches().subscribe(app.api, scope.resource(), scope.namespace(), new Watches.Listener() {
            @Override
            public void onEvent(ObjectEvent sighting) {
                app.mailbox.post(() -> {
                    ManagedObject object = app.inventory.get(sighting.key());
                    if (object != null && scope.resource().equals(object.resource)) {
                        app.tracker.sighted(object, sighting);
                    }
                });
            }

            @Override
            public void failed(ApiException cause) {
                app.mailbox.post(() -> broke(scope, cause));
            }

            @Override
            public void versionsReset() {
                app.mailbox.post(() -> forgetVersions(scope));
            }

            @Override
            public void recovered() {
                app.mailbox.post(() -> {
                    app.status.readyGuard.watchEnded(scope.path());
                    app.status.touch();
                    if (broken.remove(scope) != null) {
                        app.deployer.nudge();
                    }
                });
            }
        });
    }

    /** The next sighting of each object counts as news, however low its version. */
    private void forgetVersions(Scope scope) {
        for (ManagedObject object : app.inventory.all()) {
            if (scope.resource().equals(object.resource) && scope.namespace().equals(object.key.namespace())) {
                object.version = "";
                object.inbox.clear();
            }
        }
    }

    private void broke(Scope scope, ApiException cause) {
        if (cause.isNotFound()) {
            // The version is no longer served, though the objects may live on under another.
            retry.setIfIdle(backoff.next());
        } else if (cause.isForbidden() && subscriptions.containsKey(scope)) {
            broken.put(scope, "Cannot watch " + scope + ": grant " + app.identity() + " the verbs get, list and watch");
            app.status.touch();
        } else if (subscriptions.containsKey(scope)) {
            app.status.readyGuard.watchBroke(
                    scope.path(),
                    app.redactor().text("Cannot watch " + scope + ", so changes there go unseen: " + cause.text()));
            app.status.touch();
        }
    }
}
