package dev.roundtrip.controller.plan.model;

import dev.roundtrip.controller.api.spec.FieldRule.Policy;
import dev.roundtrip.controller.plan.model.FieldManagers.Role;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Everything outside an object that a decision about it depends on. {@code observing} means Observe mode. */
public record PlanContext(
        FieldManagers managers,
        List<ParsedFieldRule> rules,
        @Nullable Autoscaler autoscaler,
        boolean observing,
        Instant now,
        KnownHolds holds) {

    /** The first rule that matches a field which {@code manager} changed. */
    private Optional<ParsedFieldRule> rule(ObjectKey key, FieldPath path, String manager, JsonNode... objects) {
        List<String> names = isAutoscaler(manager) || manager.startsWith("HorizontalPodAutoscaler/")
                ? List.of(manager, Autoscaler.MANAGER, autoscaler == null ? manager : autoscaler.name())
                : List.of(manager);
        return rules.stream()
                .filter(rule -> rule.matches(key, path, names, objects))
                .findFirst();
    }

    public @Nullable Policy policy(ObjectKey key, FieldPath path, String manager, JsonNode... objects) {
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

    public boolean keepsManualEdits(ObjectKey key, FieldPath path, String manager, JsonNode... objects) {
        return rule(key, path, manager, objects)
                .filter(ParsedFieldRule::keepsManualEdits)
                .isPresent();
    }

    private boolean isAutoscaler(String manager) {
        return autoscaler != null && (manager.equals(Autoscaler.MANAGER) || manager.equals(autoscaler.name()));
    }
}
