package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.cluster.watch.Subscription;
import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.plan.model.Autoscaler;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Knows which workloads an HPA or a ScaledObject targets, whether Git declares it or not. */
public final class AutoscalerWatcher {
    private record Scaler(ObjectKey target, Autoscaler autoscaler) {
        static Scaler of(Manifest manifest) {
            JsonNode tree = manifest.tree();
            return new Scaler(Autoscaler.targetOf(tree), Autoscaler.of(tree));
        }
    }

    /** The declared and the live form of one autoscaler count apart: either shows that the workload has one. */
    private record Source(ObjectKey key, boolean live) {}

    private static final FieldPath REPLICAS = FieldPath.of("spec", "replicas");

    private final App app;
    private final Map<Source, Scaler> scalers = new HashMap<>();
    private final Map<ObjectKey, Map<Source, Autoscaler>> byTarget = new HashMap<>();
    private final Map<String, Subscription> subscriptions = new HashMap<>();
    private final Set<String> askedAbout = new HashSet<>();
    private final Map<String, Object> locks = new ConcurrentHashMap<>();

    public AutoscalerWatcher(App app) {
        this.app = app;
    }

    /** The kinds of autoscaler that a cluster serves. */
    public static List<ApiResource> kindsIn(ServedKinds kinds) {
        return Stream.of(
                        kinds.nearest("autoscaling", "HorizontalPodAutoscaler", "autoscaling/v2"),
                        kinds.nearest("keda.sh", "ScaledObject", "keda.sh/v1alpha1"))
                .flatMap(Optional::stream)
                .toList();
    }

    public static boolean canScale(ApiResource resource) {
        String group = resource.group();
        return resource.namespaced()
                && (group.equals("apps")
                        || resource.kind().equals("ReplicationController")
                        || CloudKinds.isCustom(group));
    }

    public @Nullable Autoscaler of(ObjectKey workload) {
        return byTarget.getOrDefault(workload, Map.of()).values().stream()
                .reduce(Autoscaler::and)
                .orElse(null);
    }

    public void declare(ObjectKey key, @Nullable Manifest manifest) {
        set(new Source(key, false), manifest);
    }

    /**
     * From a worker, before workloads of this kind are judged: not knowing of an autoscaler would read as its being
     * gone. An identity that may not list them has only those in Git, and its HPAs count as ordinary operators.
     */
    void watch(ApiResource workloads, String namespace) {
        if (!canScale(workloads)) {
            return;
        }
        for (ApiResource kind : kindsIn(app.services.discovery().kinds())) {
            String path = kind.path(namespace);
            synchronized (locks.computeIfAbsent(path, _ -> new Object())) {
                if (!app.mailbox.ask(() -> subscriptions.containsKey(path))) {
                    load(kind, namespace);
                }
            }
        }
    }

    /**
     * KEDA may have been installed since the cluster's kinds were read. The sign is a replica count that somebody has
     * set with no autoscaler in sight, so the kinds are read again, once for each such manager in a namespace.
     */
    public void consider(ManagedObject object) {
        ObjectState state = object.state;
        ApiResource resource = object.resource;
        if (state == null || resource == null) {
            return;
        }
        String namespace = object.key.namespace();
        for (KeptField kept : state.kept()) {
            if (kept.reason() == KeptField.Reason.OPERATOR
                    && kept.path().equals(REPLICAS)
                    && askedAbout.add(namespace + "/" + kept.manager())) {
                app.mailbox.spawn(() -> watchAfresh(resource, namespace, kept.manager()));
            }
        }
    }

    private void watchAfresh(ApiResource workloads, String namespace, String manager) {
        try {
            app.services.discovery().refresh();
            watch(workloads, namespace);
        } catch (ApiException _) {
            app.mailbox.post(() -> askedAbout.remove(namespace + "/" + manager));
        }
    }

    public void close() {
        subscriptions.values().forEach(Subscription::close);
        subscriptions.clear();
    }

    private void load(ApiResource kind, String namespace) {
        Subscription subscription = app.services
                .watches()
                .subscribe(
                        app.api,
                        kind,
                        namespace,
                        sighting -> app.mailbox.post(() -> set(new Source(sighting.key(), true), sighting.live())));
        try {
            try {
                subscription.loadAll();
            } catch (ApiException e) {
                if (!e.isForbidden() && !e.isNotFound()) {
                    throw e;
                }
            }
            app.mailbox.call(() -> subscriptions.put(kind.path(namespace), subscription));
        } catch (RuntimeException e) {
            subscription.close();
            throw e;
        }
    }

    private void set(Source source, @Nullable Manifest manifest) {
        Scaler now = manifest == null ? null : Scaler.of(manifest);
        Scaler was = now == null ? scalers.remove(source) : scalers.put(source, now);
        if (was != null) {
            byTarget.computeIfPresent(was.target(), (_, sources) -> {
                sources.remove(source);
                return sources.isEmpty() ? null : sources;
            });
        }
        if (now != null) {
            byTarget.computeIfAbsent(now.target(), _ -> new HashMap<>()).put(source, now.autoscaler());
        }
        if (was == null || now == null || !was.target().equals(now.target())) {
            Stream.of(was, now)
                    .filter(Objects::nonNull)
                    .forEach(scaler -> app.mailbox.post(() -> {
                        ManagedObject workload = app.inventory.get(scaler.target());
                        if (workload != null) {
                            app.tracker.review(workload);
                        }
                    }));
        }
    }
}
