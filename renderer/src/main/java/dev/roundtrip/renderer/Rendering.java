package dev.roundtrip.renderer;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The objects as they are written, with no namespace filled in. There may be none.
 *
 * @param notices what was skipped, and why
 * @param secrets what must be redacted wherever it lands: values that SOPS decrypted, those of secret values
 *     documents, and those of the Secrets that a chart rendered
 * @param derived the places whose values were computed from those, or generated
 */
public record Rendering(List<Rendered> objects, List<String> notices, Set<String> secrets, Set<Derived> derived) {
    static final Rendering EMPTY = new Rendering(List.of(), List.of());

    public Rendering {
        objects = List.copyOf(objects);
        notices = List.copyOf(notices);
        secrets = Set.copyOf(secrets);
        derived = Set.copyOf(derived);
    }

    public Rendering(List<Rendered> objects, List<String> notices, Set<String> secrets) {
        this(objects, notices, secrets, Set.of());
    }

    public Rendering(List<Rendered> objects, List<String> notices) {
        this(objects, notices, Set.of());
    }

    Rendering with(List<Rendered> changed) {
        return new Rendering(changed, notices, secrets, derived);
    }

    Rendering withNotices(List<String> others) {
        return new Rendering(objects, others, secrets, derived);
    }

    Rendering adding(Collection<String> moreNotices, Collection<String> moreSecrets) {
        return new Rendering(
                objects,
                Stream.concat(notices.stream(), moreNotices.stream()).distinct().toList(),
                Stream.concat(secrets.stream(), moreSecrets.stream()).collect(Collectors.toSet()),
                derived);
    }

    Rendering deriving(Collection<Derived> more) {
        return new Rendering(
                objects,
                notices,
                secrets,
                Stream.concat(derived.stream(), more.stream()).collect(Collectors.toSet()));
    }

    @Override
    public String toString() {
        return "Rendering[%s, notices %s, %d secrets]".formatted(objects, notices, secrets.size());
    }
}
