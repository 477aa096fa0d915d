package dev.roundtrip.controller.health;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Evaluates an object's health. Add a rule here for each kind whose status does not follow {@link CommonHealth}. */
public final class HealthRules {
    private HealthRules() {}

    /** Uses only the object, so a PersistentVolumeClaim counts as healthy only once it is bound. */
    public static Health evaluate(JsonNode liveObject) {
        return evaluate(liveObject, false, _ -> false);
    }

    /**
     * @param crossplane whether discovery shows that the kind is Crossplane's. A new composite's fields do not show it
     * @param waitsForPods whether the StorageClass of this name has {@code WaitForFirstConsumer}
     */
    public static Health evaluate(JsonNode liveObject, boolean crossplane, Predicate<String> waitsForPods) {
        HealthInput live = new HealthInput(liveObject);
        if (GitSyncHealth.awaitsOnlyAPrune(live)) {
            return GitSyncHealth.health(live);
        }
        return CommonHealth.beforeKindRule(live)
                .or(() -> VolumeClaims.classOfUnused(liveObject)
                        .filter(waitsForPods)
                        .map(_ -> VolumeClaims.WAITING))
                .orElseGet(() -> crossplane
                        ? CrossplaneHealth.resource(live)
                        : ruleFor(ObjectKey.of(liveObject)).apply(live));
    }

    /** Whether a status has a true condition of one of these types. */
    public static boolean hasCondition(JsonNode status, String... types) {
        return Stream.of(types)
                .anyMatch(type ->
                        HealthInput.conditions(status, type, "True").findAny().isPresent());
    }

    private static Function<HealthInput, Health> ruleFor(ObjectKey key) {
        return switch (key.group() + "/" + key.kind()) {
            case "apps/Deployment" -> WorkloadHealth::deployment;
            case "apps/StatefulSet" -> WorkloadHealth::statefulSet;
            case "apps/DaemonSet" -> WorkloadHealth::daemonSet;
            case "apps/ReplicaSet" -> WorkloadHealth::replicaSet;
            case "batch/Job" -> JobHealth::job;
            case "/Pod" -> JobHealth::pod;
            case "/PersistentVolumeClaim" -> HealthRules::claim;
            case "/Service" -> HealthRules::service;
            case "apiextensions.k8s.io/CustomResourceDefinition" -> HealthRules::definition;
            case "argoproj.io/Rollout" -> ArgoHealth::rollout;
            case "argoproj.io/Workflow" -> ArgoHealth::workflow;
            case "apiextensions.crossplane.io/CompositeResourceDefinition" -> CrossplaneHealth::definition;
            case "pkg.crossplane.io/Provider", "pkg.crossplane.io/Configuration", "pkg.crossplane.io/Function" ->
                CrossplaneHealth::installation;
            default -> AckHealth.owns(key.group()) ? AckHealth::resource : HealthRules::other;
        };
    }

    private static Health other(HealthInput live) {
        return CrossplaneHealth.isResource(live) ? CrossplaneHealth.resource(live) : CommonHealth.ready(live);
    }

    private static Health claim(HealthInput live) {
        return switch (Json.text(live.status(), "phase")) {
            case "Bound" -> Health.HEALTHY;
            case "Lost" -> Health.progressing("its volume is lost");
            default -> Health.progressing("not bound to a volume");
        };
    }

    /** As in kstatus, this does not wait for a load balancer's external address, which many clusters never assign. */
    private static Health service(HealthInput live) {
        boolean waiting = Json.text(live.spec(), "type").equals("LoadBalancer")
                && Json.text(live.spec(), "clusterIP").isEmpty();
        return waiting ? Health.progressing("no cluster IP yet") : Health.HEALTHY;
    }

    private static Health definition(HealthInput live) {
        return live.condition("NamesAccepted", "False")
                .or(() -> live.condition("Established", "False")
                        .filter(condition -> !Json.text(condition, "reason").equals("Installing")))
                .map(condition -> Health.degraded(HealthInput.explain(condition, "not accepted")))
                .orElseGet(
                        () -> live.isTrue("Established") ? Health.HEALTHY : Health.progressing("not established yet"));
    }
}
