package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.function.Function;

/** The rule for each kind whose status does not follow {@link Conventions}. Other projects' kinds are added here. */
final class Rules {
    private Rules() {}

    static Function<Live, Health> of(ObjectKey key) {
        return switch (key.group() + "/" + key.kind()) {
            case "apps/Deployment" -> Workloads::deployment;
            case "apps/StatefulSet" -> Workloads::statefulSet;
            case "apps/DaemonSet" -> Workloads::daemonSet;
            case "apps/ReplicaSet" -> Workloads::replicaSet;
            case "batch/Job" -> Runs::job;
            case "/Pod" -> Runs::pod;
            case "/PersistentVolumeClaim" -> Rules::claim;
            case "/Service" -> Rules::service;
            case "apiextensions.k8s.io/CustomResourceDefinition" -> Rules::definition;
            case "argoproj.io/Rollout" -> Argo::rollout;
            case "argoproj.io/Workflow" -> Argo::workflow;
            case "apiextensions.crossplane.io/CompositeResourceDefinition" -> Crossplane::definition;
            case "pkg.crossplane.io/Provider", "pkg.crossplane.io/Configuration", "pkg.crossplane.io/Function" ->
                Crossplane::installation;
            default -> Ack.owns(key.group()) ? Ack::resource : Rules::other;
        };
    }

    private static Health other(Live live) {
        return Crossplane.isResource(live) ? Crossplane.resource(live) : Conventions.ready(live);
    }

    private static Health claim(Live live) {
        return switch (Json.text(live.status(), "phase")) {
            case "Bound" -> Health.HEALTHY;
            case "Lost" -> Health.progressing("its volume is lost");
            default -> Health.progressing("not bound to a volume");
        };
    }

    /** As in kstatus, a load balancer's outside address is not waited for: many clusters never give one. */
    private static Health service(Live live) {
        boolean waiting = Json.text(live.spec(), "type").equals("LoadBalancer")
                && Json.text(live.spec(), "clusterIP").isEmpty();
        return waiting ? Health.progressing("no cluster IP yet") : Health.HEALTHY;
    }

    private static Health definition(Live live) {
        return live.condition("NamesAccepted", "False")
                .or(() -> live.condition("Established", "False")
                        .filter(condition -> !Json.text(condition, "reason").equals("Installing")))
                .map(condition -> Health.degraded(Live.explain(condition, "not accepted")))
                .orElseGet(() -> live.condition("Established", "True").isPresent()
                        ? Health.HEALTHY
                        : Health.progressing("not established yet"));
    }
}
