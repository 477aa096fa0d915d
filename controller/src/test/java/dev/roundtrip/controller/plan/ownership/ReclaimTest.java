package dev.roundtrip.controller.plan.ownership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.api.Test;

class ReclaimTest {
    @Test
    void takingBackKeepsOnlyWhatHasNotGoneBackToGit() {
        Timeline timeline = new Timeline("example.test/v1", "Thing");
        timeline.deploy(Json.parse("{\"spec\": {\"a\": 1, \"b\": 1}}"));
        timeline.write("op", Json.parse("{\"spec\": {\"a\": 2, \"b\": 2, \"added\": 2}}"));
        Reclaim reclaim = Reclaim.of(timeline.state(), FieldPath.ROOT);
        assertThat(reclaim.fields()).map(field -> field.path().toString()).containsExactly(".spec.a", ".spec.b");
        assertThat(reclaim.cancelled(reclaim.after())).isEqualTo(timeline.state());

        timeline.reclaim(FieldPath.parse(".spec.a"));
        timeline.heal();
        timeline.reclaim(FieldPath.parse(".spec.b"));
        ObjectState back = reclaim.cancelled(timeline.state());
        assertThat(back.kept()).map(field -> field.path().toString()).containsExactly(".spec.added", ".spec.b");
        assertThat(back.drift()).isEmpty();
    }
}
