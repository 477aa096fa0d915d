package dev.roundtrip.renderer.model;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The result of a render. Namespaces are not filled in yet, and there may be no objects.
 *
 * @param notices what was skipped, and why
 * @param secrets values that must be redacted wherever they occur: those that SOPS decrypted, those of secret values
 *     documents, and those of the Secrets that a chart rendered
 * @param derived the fields that were generated, or computed from those secrets
 */
public record RenderResult(
        List<RenderedObject> objects, List<String> notices, Set<String> secrets, Set<DerivedValue> derived) {
    public static final RenderResult EMPTY = new RenderResult(List.of(), List.of());

    public RenderResult {
        objects = List.copyOf(objects);
        notices = List.copyOf(notices);
        secrets = Set.copyOf(secrets);
        derived = Set.copyOf(derived);
    }

    public RenderResult(List<RenderedObject> objects, List<String> notices) {
        this(objects, notices, Set.of(), Set.of());
    }

    public RenderResult with(List<RenderedObject> changed) {
        return new RenderResult(changed, notices, secrets, derived);
    }

    public RenderResult withNotices(List<String> others) {
        return new RenderResult(objects, others, secrets, derived);
    }

    public RenderResult withAdded(Collection<String> moreNotices, Collection<String> moreSecrets) {
        return new RenderResult(
                objects,
                Stream.concat(notices.stream(), moreNotices.stream()).distinct().toList(),
                Stream.concat(secrets.stream(), moreSecrets.stream()).collect(Collectors.toSet()),
                derived);
    }

    public RenderResult withDerived(Collection<DerivedValue> more) {
        return new RenderResult(
                objects,
                notices,
                secrets,
                Stream.concat(derived.stream(), more.stream()).collect(Collectors.toSet()));
    }

    @Override
    public String toString() {
        return "RenderResult[%s, notices %s, %d secrets]".formatted(objects, notices, secrets.size());
    }
}
