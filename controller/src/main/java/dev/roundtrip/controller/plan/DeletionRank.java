package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Comparator;

/**
 * An object's place in the order of a deploy, which deleting runs through backwards. Within a stage a cloud resource
 * ranks last and a Crossplane package first: deleting the one takes the other, and the configuration between them.
 */
public record DeletionRank(boolean definition, int wave, Stage stage, int tier) implements Comparable<DeletionRank> {
    private static final Comparator<DeletionRank> ORDER = Comparator.comparing((DeletionRank rank) -> !rank.definition)
            .thenComparingInt(DeletionRank::wave)
            .thenComparing(DeletionRank::stage)
            .thenComparingInt(DeletionRank::tier);

    public static DeletionRank of(Manifest manifest, boolean cloud) {
        Stage stage = Stage.of(manifest.key());
        boolean definition = stage == Stage.DEFINITIONS;
        int tier = cloud ? 1 : manifest.key().group().equals("pkg.crossplane.io") ? -1 : 0;
        return new DeletionRank(definition, definition ? 0 : Hook.waveOf(manifest), stage, tier);
    }

    @Override
    public int compareTo(DeletionRank other) {
        return ORDER.compare(this, other);
    }
}
