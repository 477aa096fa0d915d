package dev.roundtrip.controller.api.status;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Optional;

/**
 * The notice about an object whose drift cannot be undone, or keeps coming back. The {@code Applied} condition has room
 * for only one reason and a few objects, so commands look for the object's own notice.
 */
public final class ContestedNotice {
    private static final String START = Reason.CONTESTED + ": ";

    private ContestedNotice() {}

    /** @param trouble starts with the object's name */
    public static String notice(String trouble) {
        return START + trouble;
    }

    /** What is wrong with the object, if it is contested. */
    public static Optional<String> about(GitSyncStatus status, ObjectKey shown) {
        return status.notices().stream()
                .filter(notice -> notice.startsWith(START + shown + ":") || notice.startsWith(START + shown + " "))
                .map(notice -> notice.substring(START.length()))
                .findFirst();
    }
}
