package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.plan.model.FieldManagers.Role;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Everything around an object that a decision depends on.
 *
 * @param observing whether the GitSync is in Observe mode
 */
public record PlanContext(
        FieldManagers managers,
        List<ParsedFieldRule> rules,
        @Nullable Autoscaler autoscaler,
        boolean observing,
        Instant now,
        KnownHolds holds) {
    /** For an object that only its own annotation can put on hold. */
    public PlanContext(
            FieldManagers managers,
            List<ParsedFieldRule> rules,
            @Nullable Autoscaler autoscaler,
            boolean observing,
            Instant now) {
        this(managers, rules, autoscaler, observing, now, KnownHolds.NONE);
    }

    /** The first rule for a field that {@code manager} changed. */
    public Optional<ParsedFieldRule> rule(ObjectKey key, FieldPath path, String manager, JsonNode... objects) {
        List<String> names = isAutoscaler(manager) || manager.startsWith("HorizontalPodAutoscaler/")
                ? List.of(manager, Autoscaler.MANAGER, autoscaler == null ? manager : autoscaler.name())
                : List.of(manager);
        return rules.stream()
                .filter(rule -> rule.matches(key, path, names, objects))
                .findFirst();
    }

    public ParsedFieldRule.@Nullable Policy policy(ObjectKey key, FieldPath path, String manager, JsonNode... objects) {
        return rule(key, path, manager, objects).map(ParsedFieldRule::policy).orElse(null);
    }

    /** The autoscaler that owns this field, if it is the replica count. */
    public @Nullable Autoscaler autoscalerOf(FieldPath path) {
        return path.equals(SpecialFields.REPLICAS) ? autoscaler : null;
    }

    public Role roleOf(String manager) {
        return managers.roleOf(manager);
    }

    public Role roleOf(FieldOwner owner) {
        return managers.roleOf(owner.manager());
    }

    private boolean isAutoscaler(String manager) {
        return autoscaler != null && (manager.equals(Autoscaler.MANAGER) || manager.equals(autoscaler.name()));
    }
}
