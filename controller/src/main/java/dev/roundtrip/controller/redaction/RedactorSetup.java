package dev.roundtrip.controller.redaction;

import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.checkpoint.CheckpointStore;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.GeneratedNames;
import dev.roundtrip.writeback.origin.Provenance;
import dev.roundtrip.writeback.origin.SecretKnowledge;
import dev.roundtrip.writeback.redact.Redactor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Loads a checkpoint's secrets into a redactor, in the same way for the controller and the commands. */
public final class RedactorSetup {
    private RedactorSetup() {}

    /** Returns the provenance, which the caller must pass to {@link #useProvenance}. */
    public static Provenance load(Redactor redactor, GitSyncSpec spec, CheckpointStore.Contents checkpoint) {
        load(redactor.knowledge(), checkpoint);
        return assumedProvenance(redactor, spec, checkpoint.head(), checkpoint.objects());
    }

    public static void useProvenance(SecretKnowledge knowledge, GitSyncSpec spec, Provenance provenance) {
        boolean oneRepository = RepositoryUrl.identity(spec.stateUrl())
                .equals(RepositoryUrl.identity(spec.source().url()));
        knowledge.use(oneRepository ? provenance : provenance.withoutLiterals());
    }

    public static void load(SecretKnowledge knowledge, CheckpointStore.Contents checkpoint) {
        knowledge.learn(checkpoint.head().secrets());
        checkpoint.head().release().ifPresent(_ -> knowledge.noteChart());
        for (ObjectCheckpoint object : checkpoint.objects()) {
            knowledge.noteObject(object.key());
            if (object.key().isSecret()) {
                ProvenanceTracer.Versions versions = versionsOf(object);
                Stream.concat(versions.declared().stream(), versions.live().stream())
                        .forEach(version -> knowledge.learn(SecretData.of(version)));
            }
        }
    }

    /**
     * Guesses the provenance of a checkpoint that has none, until the next render. If the source is not a chart and the
     * spec adds nothing, all values count as literal. Otherwise none do. Generated Secrets' names are masked.
     */
    public static Provenance assumedProvenance(
            Redactor redactor, GitSyncSpec spec, SyncCheckpoint head, Collection<ObjectCheckpoint> objects) {
        Provenance stored = head.provenance();
        if (stored.traced()) {
            return stored;
        }
        Map<String, String> names = new HashMap<>(stored.names());
        for (ObjectCheckpoint object : objects) {
            ObjectKey key = object.key();
            GeneratedNames.suffixOf(key.isSecret() ? key.name() : "")
                    .ifPresent(suffix ->
                            names.putIfAbsent(key.name(), redactor.digests().maskName(key.name(), List.of(suffix))));
        }
        boolean plain = SpecValues.addsNothing(spec) && head.release().isEmpty() && names.isEmpty();
        return new Provenance(plain, stored.objects(), names, stored.inherited());
    }

    public static ProvenanceTracer.Versions versionsOf(ObjectCheckpoint object) {
        List<Manifest> declared =
                new ArrayList<>(Stream.ofNullable(object.pending()).toList());
        ObjectState state = object.state();
        if (state != null) {
            declared.add(state.declared());
        }
        return new ProvenanceTracer.Versions(declared, state == null ? List.of() : List.of(state.seen()));
    }
}
