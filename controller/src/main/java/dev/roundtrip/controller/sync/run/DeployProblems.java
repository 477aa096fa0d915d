package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What went wrong in one deploy, gathered from its workers. {@code StatusWriter} redacts the messages. */
public final class DeployProblems {
    /** Refusals that stop the later stages. */
    public final Map<ObjectKey, String> refused = new ConcurrentHashMap<>();

    /** Objects whose kind is unknown or unavailable. They hold up only pruning and the applied revision. */
    final Map<ObjectKey, String> unserved = new ConcurrentHashMap<>();

    /** Objects that belong to another GitSync or deployer. They hold up the same. */
    final Map<ObjectKey, String> foreign = new ConcurrentHashMap<>();

    /** Objects that may exist in a cloud already, each with why that is thought. They hold up the same. */
    final Map<ObjectKey, String> waiting = new ConcurrentHashMap<>();

    /** Changes of a chart's CRDs that wait for approval. They hold up the same. */
    public final Map<ObjectKey, ApprovalItem> unapproved = new ConcurrentHashMap<>();

    /** Replacements that would destroy data. The commit is applied all the same. */
    final Map<ObjectKey, ApprovalItem> unreplaced = new ConcurrentHashMap<>();

    /** Deletions that failed. The commit is applied all the same. */
    final Map<ObjectKey, String> unpruned = new ConcurrentHashMap<>();

    /** Writes that failed in a way that leaves open whether they happened. */
    final Set<ObjectKey> unsure = ConcurrentHashMap.newKeySet();

    public boolean holdsUpPruning() {
        return !(refused.isEmpty()
                && unserved.isEmpty()
                && foreign.isEmpty()
                && waiting.isEmpty()
                && unapproved.isEmpty());
    }

    boolean has(ObjectKey key) {
        return refused.containsKey(key)
                || unserved.containsKey(key)
                || foreign.containsKey(key)
                || waiting.containsKey(key)
                || unapproved.containsKey(key);
    }

    /**
     * @param written what this commit has changed so far, in this attempt or an earlier one
     * @param dropped what the commit drops, which is not pruned until it has applied
     */
    public Optional<Outcome> outcome(Collection<ObjectKey> written, Collection<ObjectKey> dropped) {
        List<String> failures = Stream.of(refused, unserved, unpruned)
                .flatMap(each -> each.values().stream())
                .toList();
        if (!waiting.isEmpty() && refused.isEmpty()) {
            return Optional.of(Outcome.failed(
                    Reason.AWAITING_TAKEOVER,
                    "Not creating " + Messages.some(waiting.keySet(), ", ") + ": "
                            + waiting.get(Collections.min(waiting.keySet()))
                            + (failures.isEmpty() ? "" : ". Also: " + Messages.some(failures, "; "))));
        }
        if (failures.isEmpty()) {
            return foreign.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Outcome.failed(Reason.OWNED_BY_OTHER, Messages.some(foreign.values(), "; ")));
        }
        StringBuilder message = new StringBuilder(Messages.some(failures, "; "));
        if (holdsUpPruning()) {
            message.append(written.isEmpty() ? Outcome.NOTHING_WRITTEN : ". Written: " + Messages.some(written, ", "));
        }
        List<ObjectKey> rivals = dropped.stream()
                .filter(old -> refused.keySet().stream().anyMatch(key -> key.is(old.group(), old.kind())))
                .toList();
        if (!rivals.isEmpty()) {
            message.append(". Waiting to be pruned once the commit has applied: ")
                    .append(Messages.some(rivals, ", "))
                    .append(". If that holds what is needed, delete it by hand, or remove it in a commit of its own");
        }
        return Optional.of(Outcome.failed(Reason.APPLY_FAILED, message.toString()));
    }
}
