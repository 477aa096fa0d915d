package dev.roundtrip.controller.sync.secret;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.redaction.AncestorSecrets;
import dev.roundtrip.controller.redaction.SpecValues;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Has a nested GitSync hide what its parents know to be secret. For one worker at a time. */
public final class ParentSecrets {
    private final App app;
    private List<Object> readFor = List.of();

    public ParentSecrets(App app) {
        this.app = app;
    }

    /**
     * The input, with the parents' secrets in it marked as such. Their checkpoints are read whenever the input is new: a
     * parent saves its own before it writes to the GitSync, or to a ConfigMap that this names.
     *
     * @throws ApiException if they cannot be read for now
     */
    public Specs.RenderInput mark(GitSync sync, Specs.RenderInput input) {
        Set<String> secrets = app.mailbox.ask(() -> app.redaction.provenance().inherited());
        if (!AncestorSecrets.isNested(sync) && secrets.isEmpty()) {
            return input;
        }
        Set<String> given = SpecValues.of(input.request());
        List<Object> basis = List.of(sync.generation(), given);
        if (!basis.equals(readFor)) {
            try {
                secrets = inherit(sync, given, secrets);
            } catch (UnreadableCheckpointException _) {
                // Until the parent's checkpoint is mended, any value may be one of its secrets.
                return input.withSecrets(given);
            }
            readFor = basis;
        }
        return input.withSecrets(secrets);
    }

    /** At a start, when objects are recorded before anything is rendered, and perhaps with no source to render. */
    public void learnAtStart() {
        try {
            read(app.sync());
        } catch (UnreadableCheckpointException _) {
            // What the parents put into the spec is in this GitSync's own checkpoint.
        }
    }

    private Set<String> inherit(GitSync sync, Set<String> given, Set<String> earlier) {
        Set<String> secrets = read(sync).secretsIn(given, earlier);
        app.mailbox.call(() -> {
            app.redaction.learn(secrets);
            app.redaction.use(app.redaction.provenance().withInherited(secrets));
        });
        return secrets;
    }

    private AncestorSecrets read(GitSync sync) {
        AncestorSecrets ancestry = AncestorSecrets.read(app.services.api(), sync, Specs.references(sync));
        app.redaction.knowledge.inherit(ancestry.ancestors().stream()
                .filter(ancestor -> mayShareAll(ancestor.sync()))
                .flatMap(ancestor -> Stream.of(ancestor.secrets(), app.services.secretsOf(ancestor.sync())))
                .toList());
        return ancestry;
    }

    /** A tenant could otherwise write guesses at its parent's secrets, and see which of them become digests. */
    private boolean mayShareAll(GitSync ancestor) {
        return app.api.user().isEmpty()
                || app.api.user().equals(app.services.settings().identityOf(ancestor));
    }
}
