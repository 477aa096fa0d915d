package dev.roundtrip.controller.plan.write;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The fields and versions for which the API server has rejected a write.
 *
 * @param fields in the API server's notation without list positions, such as {@code spec.ports.nodePort}
 * @param retiredVersions API versions that managedFields names and the kind no longer has
 */
public record RejectedFields(Set<String> fields, Set<String> retiredVersions) {
    public static final RejectedFields NONE = new RejectedFields(Set.of(), Set.of());

    private static final Pattern POSITION = Pattern.compile("\\[[0-9]++]");

    public RejectedFields {
        fields = Set.copyOf(fields);
        retiredVersions = Set.copyOf(retiredVersions);
    }

    /** Adds the fields from the causes of another rejection. */
    public RejectedFields and(List<String> named) {
        Set<String> more = new HashSet<>(fields);
        named.forEach(field -> more.add(POSITION.matcher(field).replaceAll("")));
        return new RejectedFields(more, retiredVersions);
    }

    boolean names(String path) {
        return fields.contains(path);
    }

    boolean namesBelow(String path) {
        return fields.stream().anyMatch(field -> field.startsWith(path + "."));
    }

    static String below(String path, String field) {
        return path.isEmpty() ? field : path + "." + field;
    }
}
