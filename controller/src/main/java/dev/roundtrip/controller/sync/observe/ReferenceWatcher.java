package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.watch.ObjectEvent;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.plan.diff.ObjectContent;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Watches the Secrets and ConfigMaps that a spec names, so that mending one takes effect at once. */
public final class ReferenceWatcher {
    private final App app;
    private final Runnable onChange;
    private final Map<ApiResource, Subscription> subscriptions = new HashMap<>();
    private final Map<ObjectKey, Optional<Manifest>> known = new HashMap<>();
    private final Map<ObjectKey, String> versions = new HashMap<>();
    private Set<ObjectKey> wanted = Set.of();

    /** @param onChange runs on the loop, whenever all wanted objects are known and one is new or has changed */
    public ReferenceWatcher(App app, Runnable onChange) {
        this.app = app;
        this.onChange = onChange;
    }

    public void want(Set<ObjectKey> keys) {
        Set<ObjectKey> before = wanted;
        wanted = keys;
        known.keySet().retainAll(keys);
        versions.keySet().retainAll(keys);
        before.stream()
                .filter(key -> !keys.contains(key))
                .forEach(key -> subscriptionFor(key).forget(key));
        for (ObjectKey key : keys) {
            if (!before.contains(key)) {
                Subscription subscription = subscriptionFor(key);
                subscription.follow(List.of(key));
                app.mailbox.spawn(() -> load(subscription, key));
            }
        }
        notifyIfComplete();
    }

    public boolean isComplete() {
        return known.size() == wanted.size();
    }

    /** A snapshot, which any thread may use. */
    public Specs.Lookup lookup() {
        Map<ObjectKey, Optional<Manifest>> snapshot = Map.copyOf(known);
        return key -> snapshot.getOrDefault(key, Optional.empty()).map(manifest -> Specs.dataOf(manifest.tree()));
    }

    public void close() {
        subscriptions.values().forEach(Subscription::close);
    }

    private void load(Subscription subscription, ObjectKey key) {
        Backoff backoff = new Backoff();
        while (true) {
            try {
                subscription.load(List.of(key));
                return;
            } catch (ApiException e) {
                app.log(key + " cannot be read: " + e.text());
                app.mailbox.pause(backoff.next());
            }
        }
    }

    private Subscription subscriptionFor(ObjectKey key) {
        return subscriptions.computeIfAbsent(
                key.isSecret() ? ApiResource.SECRETS : ApiResource.CONFIG_MAPS,
                resource -> app.services
                        .watches()
                        .subscribe(
                                app.services.api(),
                                resource,
                                key.namespace(),
                                sighting -> app.mailbox.post(() -> sighted(sighting))));
    }

    private void sighted(ObjectEvent sighting) {
        ObjectKey key = sighting.key();
        if (wanted.contains(key) && sighting.isAfter(versions.getOrDefault(key, ""))) {
            versions.put(key, sighting.version());
            Optional<Manifest> content =
                    Optional.ofNullable(sighting.live()).map(live -> Manifest.of(ObjectContent.of(live.tree())));
            if (!content.equals(known.put(key, content))) {
                notifyIfComplete();
            }
        }
    }

    private void notifyIfComplete() {
        if (isComplete()) {
            onChange.run();
        }
    }
}
