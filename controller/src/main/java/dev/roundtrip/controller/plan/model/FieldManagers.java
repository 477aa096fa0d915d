package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Glob;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Comparator;
import java.util.List;

/**
 * Gives each field manager a role by its name. Any name that {@link KnownManagers} does not list is an operator.
 *
 * @param alsoManual more names that count as people. They may contain {@code *}
 */
public record FieldManagers(List<String> alsoManual, String object, boolean hookRuns) {
    public static final String SELF = "roundtrip";
    public static final String UNKNOWN = "unknown";

    /** Owns the fields that a restore brought back, and a cloud identifier whose writer was not recorded. */
    public static final String RESTORE = "roundtrip-restore";

    public enum Role {
        SELF,
        NOBODY,
        MANUAL,
        DEPLOYER,
        OPERATOR
    }

    public FieldManagers(List<String> alsoManual) {
        this(List.copyOf(alsoManual), "", false);
    }

    /** The roles on one object. A tool that people use may also be the operator of its own objects. */
    public FieldManagers on(ObjectKey key) {
        return new FieldManagers(alsoManual, key.kind() + "/" + key.name(), hookRuns);
    }

    /** @param running whether a hook's Job or Pod is running. It may use kubectl, and so look like a person */
    public FieldManagers duringHook(boolean running) {
        return new FieldManagers(alsoManual, object, running);
    }

    public boolean mayBeHook(String manager) {
        return hookRuns && roleOf(manager) == Role.MANUAL;
    }

    public Role roleOf(String manager) {
        if (manager.equals(SELF)) {
            return Role.SELF;
        }
        // The API server uses this name for the fields of an object that had no managedFields.
        if (manager.equals(UNKNOWN) || manager.equals("before-first-apply")) {
            return Role.NOBODY;
        }
        if (alsoManual.stream().anyMatch(pattern -> Glob.matches(pattern, manager))) {
            return Role.MANUAL;
        }
        return KnownManagers.find(manager)
                .filter(tool -> !tool.operatorOf().contains(object))
                .map(tool -> switch (tool.role()) {
                    case PERSON -> Role.MANUAL;
                    case DEPLOYER -> Role.DEPLOYER;
                    case EITHER -> Role.OPERATOR;
                })
                .orElse(Role.OPERATOR);
    }

    /**
     * Whether a new value in Git replaces a value that is kept for this operator. It does if the name may also be a
     * person's, or has been listed as a person's or a deployer's since the value was kept.
     */
    public boolean yieldsToGit(String manager) {
        return switch (roleOf(manager)) {
            case MANUAL, DEPLOYER -> true;
            case SELF, NOBODY -> false;
            case OPERATOR ->
                KnownManagers.find(manager)
                        .filter(tool -> tool.role() == KnownManagers.Kind.EITHER)
                        .isPresent();
        };
    }

    /** Whether this owner's fields came from a manifest, which Git's manifest replaces on adoption. */
    public boolean appliesManifests(FieldOwner owner) {
        return KnownManagers.find(owner.manager())
                .filter(tool -> tool.appliesManifests(owner.applies()))
                .isPresent();
    }

    /** Of several owners of a value, the one whose write it would be worst to undo. */
    public FieldOwner strongest(List<FieldOwner> owners) {
        return owners.stream()
                .max(Comparator.comparing(owner -> roleOf(owner.manager())))
                .orElse(FieldOwner.NOBODY);
    }
}
