package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Glob;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;

/** Sorts field managers by name, after the {@link KnownManagers}. Operators cannot be listed, so an operator is whoever is nothing else. */
public final class FieldManagers {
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

    private final List<String> alsoManual;
    private final String object;
    private final boolean hookRuns;

    /** @param alsoManual further names that stand for people; they may hold {@code *} */
    public FieldManagers(List<String> alsoManual) {
        this(List.copyOf(alsoManual), "", false);
    }

    private FieldManagers(List<String> alsoManual, String object, boolean hookRuns) {
        this.alsoManual = alsoManual;
        this.object = object;
        this.hookRuns = hookRuns;
    }

    /** The roles on one object. A tool that people use may also look after objects of its own. */
    public FieldManagers on(ObjectKey key) {
        return new FieldManagers(alsoManual, key.kind() + "/" + key.name(), hookRuns);
    }

    /** @param running whether a hook's Job or Pod is at work, which may use kubectl as a person does */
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
        // The server gives this name to the fields of an object that it had not been tracking.
        if (manager.equals(UNKNOWN) || manager.equals("before-first-apply")) {
            return Role.NOBODY;
        }
        if (alsoManual.stream().anyMatch(pattern -> Glob.matches(pattern, manager))) {
            return Role.MANUAL;
        }
        return KnownManagers.find(manager)
                .filter(tool -> !tool.operatorOf().contains(object))
                .map(tool -> switch (tool.kind()) {
                    case PERSON -> Role.MANUAL;
                    case DEPLOYER -> Role.DEPLOYER;
                    case EITHER -> Role.OPERATOR;
                })
                .orElse(Role.OPERATOR);
    }

    /**
     * Whether a value that is kept as this operator's gives way to a new one in Git. It does if the name may stand for a
     * person, or has become known as no operator's since the value was kept.
     */
    public boolean yieldsToGit(String manager) {
        return switch (roleOf(manager)) {
            case MANUAL, DEPLOYER -> true;
            case SELF, NOBODY -> false;
            case OPERATOR ->
                KnownManagers.find(manager)
                        .filter(tool -> tool.kind() == KnownManagers.Kind.EITHER)
                        .isPresent();
        };
    }

    /** Whether an entry's fields came from a manifest, which Git's manifest succeeds on adoption. */
    public boolean appliesManifests(FieldOwner owner) {
        return KnownManagers.find(owner.manager())
                .filter(tool -> tool.appliesManifests(owner.applies()))
                .isPresent();
    }
}
