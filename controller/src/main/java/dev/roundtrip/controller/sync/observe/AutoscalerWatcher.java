package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.apply.AutoscalerKinds;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.target.TargetCluster;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.event.SyncListener;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.controller.sync.state.AutoscalerIndex;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.controller.sync.state.SyncContext;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the {@link AutoscalerIndex} up to date with the autoscalers in Git and in the cluster. */
public final class AutoscalerWatcher implements SyncListener {
    private final SyncContext context;
    private final TargetCluster cluster;
    private final Inventory inventory;
    private final AutoscalerIndex index;
    private final Map<String, Subscription> subscriptions = new HashMap<>();
    private final Map<String, Object> locks = new ConcurrentHashMap<>();
    /** The managers for which discovery has been refreshed, as {@code namespace/manager}. */
    private final Set<String> lookedUp = new HashSet<>();

    public AutoscalerWatcher(SyncContext context, TargetCluster cluster, Inventory inventory, AutoscalerIndex index) {
        this.context = context;
        this.cluster = cluster;
        this.inventory = inventory;
        this.index = index;
    }

    @Override
    public void onEvent(SyncEvent event) {
        if (event instanceof SyncEvent.ObjectUpdated(ObjectKey key) && Autoscaler.isKind(key)) {
            index.set(
                    key,
                    false,
                    inventory
                            .find(key)
                            .filter(object -> object.isInGit() && object.isOwned())
                            .map(ManagedObject::declared)
                            .orElse(null));
        } else if (event instanceof SyncEvent.ObjectIdle(ObjectKey key)) {
            inventory.find(key).ifPresent(this::lookForNewKinds);
        }
    }

    /**
     * From a worker, before workloads of this kind are read. An autoscaler that is not known yet would count as
     * deleted. If the identity may not list autoscalers, only those in Git count, and other HPAs are ordinary
     * operators.
     */
    void watch(ApiResource workloads, String namespace) {
        if (!AutoscalerKinds.canScale(workloads)) {
            return;
        }
        for (ApiResource kind : AutoscalerKinds.in(cluster.discovery().kinds())) {
            String path = kind.path(namespace);
            synchronized (locks.computeIfAbsent(path, _ -> new Object())) {
                if (!context.mailbox().ask(() -> subscriptions.containsKey(path))) {
                    load(kind, namespace);
                }
            }
        }
    }

    void close() {
        subscriptions.values().forEach(Subscription::close);
        subscriptions.clear();
    }

    /**
     * KEDA may have been installed since discovery was read. The sign is a replica count that an operator has set with
     * no known autoscaler. Discovery is then read again, once for each such manager in a namespace.
     */
    private void lookForNewKinds(ManagedObject object) {
        ObjectState state = object.state();
        ApiResource resource = object.watch().resource();
        if (state == null || resource == null) {
            return;
        }
        String namespace = object.key().namespace();
        for (KeptField kept : state.kept()) {
            if (kept.reason() == KeptField.Reason.OPERATOR
                    && kept.path().equals(SpecialFields.REPLICAS)
                    && lookedUp.add(namespace + "/" + kept.manager())) {
                context.mailbox().spawn(() -> {
                    try {
                        cluster.discovery().refresh();
                        watch(resource, namespace);
                    } catch (ApiException _) {
                        context.mailbox().post(() -> lookedUp.remove(namespace + "/" + kept.manager()));
                    }
                });
            }
        }
    }

    private void load(ApiResource kind, String namespace) {
        Subscription subscription = cluster.watch(
                kind, namespace, event -> context.mailbox().post(() -> index.set(event.key(), true, event.live())));
        try {
            subscription.loadAllIfPossible();
            context.mailbox().call(() -> subscriptions.put(kind.path(namespace), subscription));
        } catch (RuntimeException e) {
            subscription.close();
            throw e;
        }
    }
}
