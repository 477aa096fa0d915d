package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.api.status.DeployEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the checkpoint keeps of the deploys in the status's history, which cannot hold values. An id is random, so that it
 * tells nothing of the inputs that it names.
 *
 * @param inputs by id
 * @param deployed the id of the inputs of the last deploy that changed something, or the empty string
 * @param applied the id of the inputs that were last applied, even with no change, or the empty string
 * @param source the other fields of the spec that decided that render, as JSON
 * @param attribution of the last deploy that changed something
 */
public record DeployLog(
        Map<String, SpecInputs> inputs,
        String deployed,
        String applied,
        String source,
        Optional<Attribution> attribution) {
    public static final DeployLog EMPTY = new DeployLog(Map.of(), "", "", "", Optional.empty());

    /** In characters, for all inputs but those that are in use and those of the deploy before the last. */
    static final int MAX_SIZE = 256 << 10;

    public DeployLog {
        inputs = Map.copyOf(inputs);
    }

    public Optional<SpecInputs> find(String id) {
        return id.equals(DeployEntry.NO_INPUTS) ? Optional.of(SpecInputs.NONE) : Optional.ofNullable(inputs.get(id));
    }

    /** A deploy with these inputs is changing something. */
    public DeployLog deploying(SpecInputs given, Attribution by) {
        String id = idOf(given);
        return new DeployLog(with(id, given), id, applied, source, Optional.of(by));
    }

    /**
     * A deploy with these inputs is complete.
     *
     * @param listed the id in the newest entry of the history, or the empty string
     */
    public DeployLog applied(SpecInputs given, String newSource, String listed) {
        String id = idOf(given);
        // Inputs that changed nothing make no new entry, and those of a deploy that was given up make none either.
        return new DeployLog(
                with(id, given),
                deployed.equals(listed) && !listed.isEmpty() ? listed : id,
                id,
                newSource,
                attribution);
    }

    /**
     * Forgets the inputs that no entry names, and the oldest for which there is no room.
     *
     * @param pinned the id that a rollback names, or the empty string
     */
    public DeployLog trimmedTo(List<DeployEntry> history, String pinned) {
        Set<String> kept = Stream.concat(
                        Stream.of(deployed, applied, pinned),
                        history.stream().limit(2).map(DeployEntry::inputs))
                .collect(Collectors.toSet());
        Map<String, SpecInputs> left = new HashMap<>(inputs);
        left.keySet().retainAll(kept);
        long room = MAX_SIZE;
        for (DeployEntry entry : history) {
            SpecInputs older = inputs.get(entry.inputs());
            if (older != null && !left.containsKey(entry.inputs()) && older.size() <= room) {
                left.put(entry.inputs(), older);
                room -= older.size();
            }
        }
        return new DeployLog(left, deployed, applied, source, attribution);
    }

    private String idOf(SpecInputs given) {
        return given.sameInputsAs(SpecInputs.NONE)
                ? DeployEntry.NO_INPUTS
                : inputs.entrySet().stream()
                        .filter(entry -> entry.getValue().sameInputsAs(given))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElseGet(() -> UUID.randomUUID().toString().substring(0, 8));
    }

    /** What was once known to be secret in the same inputs stays so. */
    private Map<String, SpecInputs> with(String id, SpecInputs given) {
        SpecInputs known = find(id).orElse(null);
        if (known != null && known.secrets().containsAll(given.secrets())) {
            return inputs;
        }
        Map<String, SpecInputs> all = new HashMap<>(inputs);
        all.merge(
                id,
                given,
                (old, _) -> new SpecInputs(
                        old.spec(),
                        old.named(),
                        Stream.concat(old.secrets().stream(), given.secrets().stream())
                                .collect(Collectors.toSet())));
        return all;
    }
}
