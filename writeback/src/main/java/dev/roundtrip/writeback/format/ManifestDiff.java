package dev.roundtrip.writeback.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.writeback.redact.Redactor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Shows how two versions of an object differ, without its secrets. */
public final class ManifestDiff {
    private ManifestDiff() {}

    /**
     * A unified diff from {@code live/<path>} to {@code planned/<path>}, or the empty string if they are the same.
     *
     * @param before null if the object would be created
     * @param after null if it would be deleted
     * @param desired what the render holds
     */
    public static String unified(
            Redactor redactor, @Nullable Manifest before, @Nullable Manifest after, @Nullable Manifest desired) {
        if (Objects.equals(before, after)) {
            return "";
        }
        String path = FileNames.stem(redactor.key(
                        Objects.requireNonNull(before == null ? after : before).key()))
                + FileNames.PLAIN;
        return UnifiedDiff.of(
                before == null ? UnifiedDiff.NOTHING : "live/" + path,
                lines(redactor, before, desired),
                after == null ? UnifiedDiff.NOTHING : "planned/" + path,
                lines(redactor, after, desired));
    }

    private static List<String> lines(Redactor redactor, @Nullable Manifest manifest, @Nullable Manifest desired) {
        if (manifest == null) {
            return List.of();
        }
        return new String(YamlWriter.write(redactor.manifest(manifest, desired).tree()), UTF_8)
                .lines()
                .toList();
    }
}
