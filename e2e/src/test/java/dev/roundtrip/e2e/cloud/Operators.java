package dev.roundtrip.e2e.cloud;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.controlplane.Api;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Stand-ins for Crossplane, a provider and ACK, which serve one app's namespace until the story ends. */
public final class Operators {
    public static final Kind DATABASE = Kind.namespaced("platform.example.org/v1alpha1", "Database");
    public static final Kind DB_INSTANCE = Kind.namespaced("rds.aws.m.upbound.io/v1beta1", "Instance");
    public static final Kind SUBNET_GROUP = Kind.namespaced("rds.aws.m.upbound.io/v1beta1", "SubnetGroup");
    public static final Kind VPC = Kind.namespaced("ec2.services.k8s.aws/v1alpha1", "VPC");

    private final Api api;
    private final String namespace;
    private final Map<Kind, Consumer<ReconciledObject>> reconcilers = new LinkedHashMap<>();
    private final Semaphore due = new Semaphore(0);
    private final Environment env;

    private Operators(Environment env, App app) {
        this.env = env;
        this.api = env.api();
        this.namespace = app.namespace();
    }

    /** For the example app: composites of Crossplane 2, and VPCs. */
    public static Operators start(Environment env, App app, Cloud cloud) {
        Operators operators = new Operators(env, app);
        operators.compose(new Crossplane(DATABASE, List.of(DB_INSTANCE, SUBNET_GROUP)), cloud);
        operators.serve(VPC, List.of(), new Ack(cloud)::reconcile);
        return operators.run();
    }

    /** For claims of Crossplane 1. What stands behind them has no namespace, so the app gets a group of its own. */
    public static Operators startForClaims(Environment env, App app, Cloud cloud) {
        String version = claim(app).apiVersion();
        Crossplane crossplane =
                new Crossplane(Kind.clusterWide(version, "XCache"), List.of(Kind.clusterWide(version, "CacheNode")));
        Operators operators = new Operators(env, app);
        operators.compose(crossplane, cloud);
        operators.serve(claim(app), List.of("claim"), crossplane::reconcileClaim);
        return operators.run();
    }

    public static Kind claim(App app) {
        return Kind.namespaced(app.name() + ".example.test/v1", "Cache");
    }

    /** Reconciles every object again, after a change in the cloud. */
    public void resync() {
        due.release();
    }

    private void compose(Crossplane crossplane, Cloud cloud) {
        crossplane
                .parts()
                .forEach(part -> serve(part, List.of("crossplane", "managed"), new Provider(cloud)::reconcile));
        serve(crossplane.composite(), List.of("composite"), crossplane::reconcileComposite);
    }

    private void serve(Kind kind, List<String> categories, Consumer<ReconciledObject> reconciler) {
        Fixture crd = Fixture.crd(kind).with(".spec.names.categories", categories);
        api.apply(Kind.CRD.collection("") + "/" + crd.name(), "installer", crd.json());
        reconcilers.put(kind, reconciler);
    }

    private Operators run() {
        for (Kind kind : reconcilers.keySet()) {
            eventually(() -> assertThat(api.get(kind.collection(namespace)).has("items"))
                    .as("%s is served", kind)
                    .isTrue());
            spawn(() -> {
                try (Stream<JsonNode> events = api.watch(kind.collection(namespace))) {
                    events.forEach(_ -> due.release());
                }
            });
        }
        spawn(() -> {
            due.acquire();
            due.drainPermits();
            reconcilers.forEach((kind, reconciler) -> api.get(kind.collection(namespace))
                    .path("items")
                    .forEach(object -> reconcile(reconciler, new ReconciledObject(api, kind, object))));
        });
        return this;
    }

    /** Ignores conflicts: the competing write causes a watch event, which triggers the next pass. */
    private static void reconcile(Consumer<ReconciledObject> reconciler, ReconciledObject subject) {
        try {
            reconciler.accept(subject);
        } catch (IllegalStateException e) {
            if (!e.getMessage().matches("(?s).*: (404|409) .*")) {
                throw e;
            }
        }
    }

    private interface Step {
        void take() throws InterruptedException;
    }

    private void spawn(Step step) {
        Thread thread = Thread.startVirtualThread(() -> {
            try {
                while (!Thread.currentThread().isInterrupted()) {
                    step.take();
                }
            } catch (InterruptedException | UncheckedIOException _) {
                // The story has ended, or its cluster has stopped.
            } catch (IllegalStateException e) {
                if (!(e.getCause() instanceof InterruptedException)) {
                    throw e;
                }
            }
        });
        env.onCleanup(thread::interrupt);
    }
}
