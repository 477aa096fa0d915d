package dev.roundtrip.controller.plan.order;

import dev.roundtrip.controller.plan.model.BuiltInKinds;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Comparator;
import java.util.Set;

/**
 * An object's position in the order of deletion, where the highest rank goes first. The order is the reverse of a
 * deploy, except that custom resources go before all built-in objects, because their finalizers need the operator.
 * Within a wave, cloud resources go first, then their configuration, and then whatever installs an operator.
 */
public record DeletionRank(Group group, int wave, Stage stage, int tier) implements Comparable<DeletionRank> {
    public enum Group {
        DEFINITIONS,
        BUILT_IN,
        CUSTOM,
        /** First, because an admission webhook whose server has been deleted would reject every other deletion. */
        WEBHOOKS
    }

    /** The groups of Crossplane's packages and of nested GitSyncs, either of which may install an operator. */
    private static final Set<String> INSTALLERS = Set.of("pkg.crossplane.io", "roundtrip.dev");

    private static final Comparator<DeletionRank> ORDER = Comparator.comparing(DeletionRank::group)
            .thenComparingInt(DeletionRank::wave)
            .thenComparing(DeletionRank::stage)
            .thenComparingInt(DeletionRank::tier);

    public static DeletionRank of(Manifest manifest, boolean cloud) {
        Stage stage = Stage.of(manifest.key());
        Group group = switch (stage) {
            case DEFINITIONS -> Group.DEFINITIONS;
            case WEBHOOKS -> Group.WEBHOOKS;
            default -> BuiltInKinds.has(manifest.key()) ? Group.BUILT_IN : Group.CUSTOM;
        };
        int tier = cloud ? 1 : INSTALLERS.contains(manifest.key().group()) ? -1 : 0;
        return new DeletionRank(group, group == Group.DEFINITIONS ? 0 : Hook.waveOf(manifest), stage, tier);
    }

    @Override
    public int compareTo(DeletionRank other) {
        return ORDER.compare(this, other);
    }
}
