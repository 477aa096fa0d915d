package dev.roundtrip.controller.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.write.DefaultClass;
import dev.roundtrip.controller.plan.write.Objections;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class DefaultClassTest {
    private static final Manifest NAMED = ingress("{}", "{\"ingressClassName\": \"other\"}");
    private static final Manifest ANNOTATED = ingress("{\"kubernetes.io/ingress.class\": \"other\"}", "{}");
    private static final Manifest PLAIN = ingress("{}", "{}");

    @Test
    void itIsDueOnlyWhenGitStopsNamingAClass() {
        assertThat(DefaultClass.isDue(NAMED, PLAIN)).isTrue();
        assertThat(DefaultClass.isDue(ANNOTATED, PLAIN)).isTrue();
        assertThat(DefaultClass.isDue(NAMED, ANNOTATED)).isFalse();
        assertThat(DefaultClass.isDue(PLAIN, PLAIN)).isFalse();
    }

    @Test
    void itIsWrittenInThePlaceOfTheDroppedClass() {
        Context context = new Timeline("networking.k8s.io/v1", "Ingress").context();
        ObjectNode live = NAMED.tree();
        live.withObjectProperty("metadata").put("uid", "1");
        ObjectState state = Planner.created(null, NAMED, live, context);

        Update update = Update.of(state, PLAIN, live, context, "ns/app", Objections.NONE, Json.string("usual"));

        assertThat(update.patch().orElseThrow()).contains(Json.parse("""
                {"op": "add", "path": "/spec/ingressClassName", "value": "usual"}"""));
    }

    private static Manifest ingress(String annotations, String spec) {
        return Manifest.of((ObjectNode) Json.parse("""
                {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress",
                 "metadata": {"name": "web", "annotations": %s}, "spec": %s}""".formatted(annotations, spec)));
    }
}
