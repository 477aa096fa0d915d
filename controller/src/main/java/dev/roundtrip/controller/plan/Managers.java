package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Glob;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Sorts field managers by name. Operators cannot be listed, so an operator is whoever is nothing else. */
public final class Managers {
    public static final String SELF = "roundtrip";
    public static final String UNKNOWN = "unknown";

    enum Role {
        SELF,
        NOBODY,
        MANUAL,
        DEPLOYER,
        OPERATOR
    }

    private static final List<String> MANUAL = List.of(
            "kubectl",
            "kubectl-*",
            "kubectl.exe",
            "k9s",
            "oc",
            "helm",
            "curl",
            "Mozilla",
            "node-fetch",
            "Lens",
            "dashboard",
            "headlamp",
            "rancher",
            "argocd-server",
            "roundtrip-cli",
            "roundtrip-hold");

    private static final Set<String> DEPLOYERS = Set.of(
            "kustomize-controller", "helm-controller", "argocd-controller", "argocd-application-controller", "argocd");

    private final List<String> manual;

    /** @param alsoManual further names that stand for people; they may hold {@code *} */
    public Managers(List<String> alsoManual) {
        this.manual = Stream.concat(MANUAL.stream(), alsoManual.stream()).toList();
    }

    Role roleOf(String manager) {
        if (manager.equals(SELF)) {
            return Role.SELF;
        }
        // The server gives this name to the fields of an object that it had not been tracking.
        if (manager.equals(UNKNOWN) || manager.equals("before-first-apply")) {
            return Role.NOBODY;
        }
        if (manual.stream().anyMatch(pattern -> Glob.matches(pattern, manager))) {
            return Role.MANUAL;
        }
        return DEPLOYERS.contains(manager) ? Role.DEPLOYER : Role.OPERATOR;
    }

    /** Whether an entry's fields came from a manifest, which Git's manifest succeeds on adoption. */
    boolean isDeclarer(Owner owner) {
        return roleOf(owner.manager()) == Role.DEPLOYER
                || owner.manager().equals("helm")
                || owner.manager().equals("kubectl-client-side-apply")
                || owner.manager().equals("kubectl-last-applied")
                || (owner.manager().equals("kubectl") && owner.applies());
    }
}
