package dev.roundtrip.controller.redaction;

import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.ObjectOrigin;
import dev.roundtrip.writeback.origin.Provenance;
import dev.roundtrip.writeback.origin.SecretKnowledge;
import dev.roundtrip.writeback.origin.ValueLine;
import dev.roundtrip.writeback.secret.Rarity;
import dev.roundtrip.writeback.secret.SecretSpans;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * What one GitSync knows to be secret in an object, for another GitSync that takes the object over. It holds only text
 * that is in the object itself, because the receiver may belong to another tenant.
 *
 * @param repository the repository of the giver's state branch
 * @param declared the lines of the giver's manifest
 * @param values the known secrets that occur in the object
 */
public record ObjectSecrets(
        ObjectKey key, String repository, ObjectOrigin origin, Set<String> declared, Set<String> values) {
    public static ObjectSecrets of(ObjectState state, GitSyncSpec giver, SecretKnowledge knowledge) {
        ObjectOrigin origin = knowledge.originOf(state.key());
        Set<String> declared = new HashSet<>();
        Set<String> values = new HashSet<>();
        ValueLine.eachIn(state.declared().tree(), line -> declared.add(line.text()));
        Consumer<JsonNode> search = version -> ValueLine.eachIn(version, line -> {
            if (!declared.contains(line.text()) || !origin.isLiteral(line.text())) {
                SecretSpans spans = new SecretSpans(line.text());
                knowledge.findIn(spans, Rarity.WORD);
                values.addAll(spans.parts());
            }
        });
        search.accept(state.declared().tree());
        search.accept(state.seen().tree());
        search.accept(state.expected());
        return new ObjectSecrets(state.key(), RepositoryUrl.identity(giver.stateUrl()), origin, declared, values);
    }

    /** Extends the receiver's provenance to the giver's manifest, which stays in force until the receiver applies. */
    public Provenance addedTo(Provenance provenance, GitSyncSpec receiver) {
        Set<String> external = new HashSet<>(declared);
        if (repository.equals(RepositoryUrl.identity(receiver.stateUrl()))) {
            external.removeIf(origin::isLiteral);
        }
        return provenance.with(key, provenance.of(key).hiding(external, origin.parts()));
    }

    @Override
    public String toString() {
        return "ObjectSecrets[" + values.size() + " values]";
    }
}
