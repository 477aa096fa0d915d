package dev.roundtrip.controller.plan.deletion;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Locale;

/**
 * A step that a deploy has skipped, and that {@code roundtrip approve} allows.
 *
 * @param fingerprint ties an approval to the live object and, for a change, to the manifest. It may hash a secret
 * @param data whether it needs {@code --with-data}
 */
public record ApprovalItem(Action action, ObjectKey key, String fingerprint, boolean data, String why) {
    public enum Action {
        PRUNE,
        REPLACE,
        CHANGE
    }

    @Override
    public String toString() {
        return action.name().toLowerCase(Locale.ROOT) + " " + key + (why.isEmpty() ? "" : ": " + why);
    }
}
