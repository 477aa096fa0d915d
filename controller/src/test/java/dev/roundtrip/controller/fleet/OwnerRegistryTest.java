package dev.roundtrip.controller.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.cluster.ApiResource;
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

    private final OwnerRegistry board = new OwnerRegistry();

    @Test
    void aClaimThatADeadLoopNeverSavedEndsWhenItsSuccessorHasReadTheCheckpoint() {
        Loop waiting = start("other", List.of(owned(OTHERS)));
        Loop dead = start("shop", List.of());
        board.claim(SAVED, "shop");
        board.claim(UNSAVED, "shop");

        board.standAside("shop", dead);
        assertThat(board.claim(UNSAVED, "other")).isEqualTo("shop");

        start("shop", List.of(owned(SAVED)));
        assertThat(waiting.nudged).isTrue();
        assertThat(board.claim(UNSAVED, "other")).isEqualTo("other");
        assertThat(board.ownerOf(SAVED)).contains("shop");
        assertThat(board.ownerOf(OTHERS)).contains("other");
    }

    private Loop start(String sync, List<ObjectCheckpoint> checkpoint) {
        Loop loop = new Loop();
        board.expect(sync);
        board.join(sync, loop, checkpoint);
        return loop;
    }

    private static ObjectCheckpoint owned(ObjectKey key) {
        return new ObjectCheckpoint(key, null, null, true, "", ObjectCheckpoint.Standing.DECLARED);
    }

    private static final class Loop implements OwnerRegistry.Member {
        boolean nudged;

        @Override
        public void handOver(ObjectKey key, BiConsumer<ObjectState, ObjectSecrets> receiver) {}

        @Override
        public boolean mayWrite(ObjectKey key) {
            return true;
        }

        @Override
        public void disown(ObjectKey key) {}

        @Override
        public void hurry() {}

        @Override
        public void nudge() {
            nudged = true;
        }
    }
}
