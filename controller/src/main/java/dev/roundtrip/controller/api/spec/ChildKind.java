package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.json.Fallback;
import dev.roundtrip.renderer.manifest.Glob;
import java.util.Locale;

/** Kinds of object to record when a managed object owns them. */
public record ChildKind(
        @JsonPropertyDescription("The API group, where * stands for any text. Default: the core group.")
        String group,

        @Fallback("*") @JsonPropertyDescription("The kind, where * stands for any text. Default: *.")
        String kind) {

    public boolean matches(String otherGroup, String otherKind) {
        return Glob.matches(group, otherGroup)
                && Glob.matches(kind.toLowerCase(Locale.ROOT), otherKind.toLowerCase(Locale.ROOT));
    }
}
