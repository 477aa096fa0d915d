package dev.roundtrip.controller.plan.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.plan.ownership.Timeline;
import dev.roundtrip.controller.plan.ownership.UpdatePlan;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class DefaultIngressClassTest {
    private static final Manifest NAMED = ingress("{}", "{\"ingressClassName\": \"other\"}");
    private static final Manifest ANNOTATED = ingress("{\"kubernetes.io/ingress.class\": \"other\"}", "{}");
    private static final Manifest PLAIN = ingress("{}", "{}");

    @Test
    void itIsDueOnlyWhenGitStopsNamingAClass() {
        assertThat(DefaultIngressClass.isNeeded(NAMED, PLAIN)).isTrue();
        assertThat(DefaultIngressClass.isNeeded(ANNOTATED, PLAIN)).isTrue();
        assertThat(DefaultIngressClass.isNeeded(NAMED, ANNOTATED)).isFalse();
        assertThat(DefaultIngressClass.isNeeded(PLAIN, PLAIN)).isFalse();
    }

    @Test
    void itIsWrittenInThePlaceOfTheDroppedClass() {
        PlanContext context = new Timeline("networking.k8s.io/v1", "Ingress").context();
        ObjectNode live = NAMED.tree();
        live.withObjectProperty("metadata").put("uid", "1");
        ObjectState state = ObjectPlanner.afterCreate(null, NAMED, live, context);

        UpdatePlan update =
                UpdatePlan.of(state, PLAIN, live, context, "ns/app", RejectedFields.NONE, Json.string("usual"));

        assertThat(update.patch().orElseThrow()).contains(Json.parse("""
                {"op": "add", "path": "/spec/ingressClassName", "value": "usual"}"""));
    }

    private static Manifest ingress(String annotations, String spec) {
        return Manifest.of((ObjectNode) Json.parse("""
                {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress",
                 "metadata": {"name": "web", "annotations": %s}, "spec": %s}""".formatted(annotations, spec)));
    }
}
