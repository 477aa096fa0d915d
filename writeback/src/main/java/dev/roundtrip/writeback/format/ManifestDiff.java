package dev.roundtrip.writeback.format;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.writeback.redact.Redactor;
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
        ObjectKey key = Objects.requireNonNull(before == null ? after : before).key();
        String path = FileNames.stem(redactor.key(key)) + FileNames.PLAIN;
        return UnifiedDiff.ofFiles(
                "live/" + path, yaml(redactor, before, desired), "planned/" + path, yaml(redactor, after, desired));
    }

    private static byte @Nullable [] yaml(Redactor redactor, @Nullable Manifest object, @Nullable Manifest desired) {
        return object == null
                ? null
                : YamlWriter.write(redactor.manifest(object, desired).tree());
    }
}
