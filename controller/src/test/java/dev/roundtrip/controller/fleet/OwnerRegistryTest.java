package dev.roundtrip.controller.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class OwnerRegistryTest {
    private static final ObjectKey SAVED = ApiResource.CONFIG_MAPS.key("shop", "saved");
    private static final ObjectKey UNSAVED = ApiResource.CONFIG_MAPS.key("shop", "unsaved");
    private static final ObjectKey OTHERS = ApiResource.CONFIG_MAPS.key("shop", "others");

    private final OwnerRegistry registry = new OwnerRegistry(Scheduler.system());

    @Test
    void aClaimThatADeadLoopNeverSavedEndsWhenItsSuccessorHasReadTheCheckpoint() {
        Loop waiting = start("other", List.of(owned(OTHERS)));
        Loop dead = start("shop", List.of());
        registry.claim(SAVED, "shop");
        registry.claim(UNSAVED, "shop");

        registry.skipCheckpoint("shop", dead);
        assertThat(registry.claim(UNSAVED, "other")).isEqualTo("shop");

        start("shop", List.of(owned(SAVED)));
        assertThat(waiting.retried).isTrue();
        assertThat(registry.claim(UNSAVED, "other")).isEqualTo("other");
        assertThat(registry.ownerOf(SAVED)).contains("shop");
        assertThat(registry.ownerOf(OTHERS)).contains("other");
    }

    private Loop start(String sync, List<ObjectCheckpoint> checkpoint) {
        Loop loop = new Loop();
        registry.expect(sync);
        registry.join(sync, loop, checkpoint);
        return loop;
    }

    private static ObjectCheckpoint owned(ObjectKey key) {
        return new ObjectCheckpoint(key, null, null, true, "", ObjectCheckpoint.Standing.DECLARED);
    }

    private static final class Loop implements OwnerRegistry.Member {
        boolean retried;

        @Override
        public void handOver(ObjectKey key, BiConsumer<ObjectState, ObjectSecrets> receiver) {}

        @Override
        public boolean mayWrite(ObjectKey key) {
            return true;
        }

        @Override
        public void disown(ObjectKey key) {}

        @Override
        public void fetchNow() {}

        @Override
        public void retryDeploy() {
            retried = true;
        }
    }
}
