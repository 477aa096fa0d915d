package dev.roundtrip.controller.record;

import java.util.Set;

/**
 * What is remembered of a GitSync as a whole.
 *
 * @param revision the last source commit that changed the render, or the empty string
 * @param secrets values to redact wherever they appear
 */
public record Head(String revision, Set<String> secrets) {
    public static final Head EMPTY = new Head("", Set.of());

    public Head {
        secrets = Set.copyOf(secrets);
    }

    @Override
    public String toString() {
        return revision;
    }
}
