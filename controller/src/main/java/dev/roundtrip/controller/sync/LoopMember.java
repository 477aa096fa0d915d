package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.controller.sync.deploy.SourceFollower;
import dev.roundtrip.controller.sync.state.SyncContext;
import dev.roundtrip.controller.sync.write.OwnerResolver;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.function.BiConsumer;

/** What the other GitSyncs' loops may ask of this one. */
record LoopMember(SyncContext context, OwnerResolver resolver, SourceFollower source) implements OwnerRegistry.Member {
    @Override
    public void handOver(ObjectKey key, BiConsumer<ObjectState, ObjectSecrets> receiver) {
        resolver.handOver(key, receiver);
    }

    @Override
    public boolean mayWrite(ObjectKey key) {
        return resolver.mayWrite(key);
    }

    @Override
    public void disown(ObjectKey key) {
        resolver.disown(key);
    }

    @Override
    public void fetchNow() {
        source.fetchNow();
    }

    @Override
    public void retryDeploy() {
        context.publishLater(new SyncEvent.RetryWorthwhile());
    }
}
