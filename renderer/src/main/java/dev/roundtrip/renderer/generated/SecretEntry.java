package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.LiveLookup;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.template.ByteStrings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One key of a rendered Secret.
 *
 * @param object the Secret's position in its run
 * @param live its value in the cluster, or the empty string if there is none
 */
record SecretEntry(int object, ObjectKey secret, String name, String rendered, String live, boolean reclaimed) {
    static List<SecretEntry> allIn(HelmOutput run, LiveLookup cluster) {
        List<SecretEntry> keys = new ArrayList<>();
        for (int object : run.secrets()) {
            ObjectKey secret = run.manifest(object).key();
            Map<String, String> live = SecretBytes.of(cluster.find(secret));
            SecretBytes.of(run.manifest(object).tree())
                    .forEach((name, value) -> keys.add(new SecretEntry(
                            object,
                            secret,
                            name,
                            value,
                            live.getOrDefault(name, ""),
                            cluster.isReclaimed(secret, name))));
        }
        return keys;
    }

    /** Whether the cluster has a value here that must be kept. */
    boolean stays() {
        return !live.isEmpty() && !reclaimed;
    }

    /**
     * Those of {@code parts} in this key. It searches the base64, since a chart may write a random value into
     * {@code data} raw.
     */
    Set<String> holds(Collection<String> parts) {
        return Base64Layers.find(ByteStrings.encode(rendered), parts);
    }

    Map<String, String> counterparts(Collection<String> parts, Set<String> known) {
        return Base64Layers.counterparts(ByteStrings.encode(rendered), parts, ByteStrings.encode(live), known);
    }

    /**
     * Whether the live value must be kept whole: it is a password of another form, or the chart joins two parts that
     * are not adjacent in the live value.
     *
     * @param results the results of all random calls, including those too short to be recognised alone
     * @param found their {@link #counterparts}
     */
    boolean isIndivisible(Set<String> results, Map<String, String> found) {
        Set<String> parts = holds(results);
        String encoded = ByteStrings.encode(rendered);
        boolean allRandom = Base64Layers.replace(
                        encoded, parts.stream().collect(Collectors.toMap(part -> part, _ -> "")))
                .isEmpty();
        if (allRandom || FixedText.of(rendered, parts).isPassword()) {
            boolean changes = !Base64Layers.replace(encoded, found).equals(ByteStrings.encode(live));
            if (!found.keySet().containsAll(parts) || (changes && (allRandom || found.containsValue(live)))) {
                return true;
            }
        }
        return parts.stream()
                .anyMatch(part -> results.stream()
                        .anyMatch(other -> joinsAnew(part, other, found) || joinsAnew(other, part, found)));
    }

    private boolean joinsAnew(String first, String second, Map<String, String> found) {
        return !first.isEmpty()
                && !second.isEmpty()
                && rendered.contains(first + second)
                && !live.contains(found.getOrDefault(first, first) + found.getOrDefault(second, second));
    }

    /** The error for a generated value that cannot be kept. It is retryable, since the Secret may be changed or deleted. */
    RenderException cannotKeep(String origin, String problem) {
        return RenderException.retryable(origin + ": " + problem
                + ". Supply the value in the chart's values. To generate a new one instead, delete the Secret if it has not been adopted yet,"
                + " or else run roundtrip reclaim secret/" + secret.name());
    }

    @Override
    public String toString() {
        return "the key " + name + " of " + secret;
    }
}
