package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The inputs of a render that come from the spec and not from the repository. They may hold secrets.
 *
 * @param spec the spec's {@code helm} and {@code kustomize}, as one JSON object
 * @param named the keys that they use from each existing ConfigMap and Secret, with values in base64
 * @param secrets the substrings of the spec and its ConfigMaps that were known to be secret
 */
public record SpecInputs(String spec, Map<ObjectKey, Map<String, String>> named, Set<String> secrets) {
    public static final SpecInputs NONE = new SpecInputs("{}", Map.of(), Set.of());

    public SpecInputs {
        named = named.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> Map.copyOf(entry.getValue())));
        secrets = Set.copyOf(secrets);
    }

    /** Compares the inputs, and ignores which of their parts were known to be secret. */
    public boolean sameInputsAs(SpecInputs other) {
        return spec.equals(other.spec) && named.equals(other.named);
    }

    /** In characters. */
    long size() {
        return spec.length()
                + named.values().stream()
                        .flatMap(data -> data.entrySet().stream())
                        .mapToLong(entry -> (long) entry.getKey().length()
                                + entry.getValue().length())
                        .sum();
    }

    @Override
    public String toString() {
        return "SpecInputs[" + size() + " characters]";
    }
}
