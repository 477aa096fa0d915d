package dev.roundtrip.controller.sync.secret;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.target.HomeCluster;
import dev.roundtrip.controller.fleet.SharedSecrets;
import dev.roundtrip.controller.redaction.AncestorSecrets;
import dev.roundtrip.controller.redaction.SpecValues;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.state.SyncContext;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Has a nested GitSync hide what its parents know to be secret. It is for one worker at a time. */
public final class ParentSecrets {
    private final SyncContext context;
    private final HomeCluster home;
    private final SharedSecrets shared;
    private final SecretTracker tracker;
    /** The generation and the values for which the parents' checkpoints were last read. */
    private List<Object> readFor = List.of();

    public ParentSecrets(SyncContext context, HomeCluster home, SharedSecrets shared, SecretTracker tracker) {
        this.context = context;
        this.home = home;
        this.shared = shared;
        this.tracker = tracker;
    }

    /**
     * Marks the parents' secrets in a render's input. Their checkpoints are read whenever the input has changed. That
     * is enough, because a parent saves its checkpoint before it writes the GitSync or a ConfigMap that the GitSync
     * names.
     *
     * @throws ApiException if the checkpoints cannot be read for now
     */
    public Specs.RenderInput mark(GitSync sync, Specs.RenderInput input) {
        Set<String> earlier = context.mailbox().ask(() -> tracker.provenance().inherited());
        if (!AncestorSecrets.isNested(sync) && earlier.isEmpty()) {
            return input;
        }
        Set<String> given = SpecValues.of(input.request());
        List<Object> basis = List.of(sync.generation(), given);
        if (basis.equals(readFor)) {
            return input.withSecrets(earlier);
        }
        try {
            Set<String> secrets = read(sync).secretsIn(given, earlier);
            context.mailbox().call(() -> {
                tracker.learn(secrets);
                tracker.use(tracker.provenance().withInherited(secrets));
            });
            readFor = basis;
            return input.withSecrets(secrets);
        } catch (UnreadableCheckpointException _) {
            // Until the parent's checkpoint is repaired, any value may be one of its secrets.
            return input.withSecrets(given);
        }
    }

    /** After a start, objects are recorded before anything is rendered, so the parents' secrets are needed at once. */
    public void learnAtStart() {
        try {
            read(context.sync());
        } catch (UnreadableCheckpointException _) {
            // This GitSync's own checkpoint has the secrets that its parents put into its spec.
        }
    }

    private AncestorSecrets read(GitSync sync) {
        AncestorSecrets ancestors = AncestorSecrets.read(home.api(), sync, Specs.references(sync));
        context.redactor()
                .knowledge()
                .inherit(ancestors.ancestors().stream()
                        .filter(ancestor -> mayShareAll(ancestor.sync()))
                        .flatMap(ancestor -> Stream.of(ancestor.secrets(), shared.of(ancestor.sync())))
                        .toList());
        return ancestors;
    }

    /** A tenant could otherwise deploy guesses at its parent's secrets, and see which of them become digests. */
    private boolean mayShareAll(GitSync ancestor) {
        return context.user().isEmpty() || context.user().equals(home.settings().identityOf(ancestor));
    }
}
