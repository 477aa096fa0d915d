package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a spec gave a render besides the repository's files. It may hold secrets.
 *
 * @param spec the spec's {@code helm} and {@code kustomize}, as one JSON object
 * @param named the keys that those use of each ConfigMap and Secret that existed, with the values in Base64
 * @param secrets the stretches of the spec and its ConfigMaps that were known to be secret
 */
public record SpecInputs(String spec, Map<ObjectKey, Map<String, String>> named, Set<String> secrets) {
    public static final SpecInputs NONE = new SpecInputs("{}", Map.of(), Set.of());

    public SpecInputs {
        named = named.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> Map.copyOf(entry.getValue())));
        secrets = Set.copyOf(secrets);
    }

    /** Whether both give a render the same, whatever was known of their secrets. */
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
