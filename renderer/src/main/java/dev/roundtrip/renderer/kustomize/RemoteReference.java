package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.model.RenderException;
import java.util.regex.Pattern;

/** Recognises and validates references that Kustomize would download. */
final class RemoteReference {
    private static final Pattern REMOTE =
            Pattern.compile("(?i)(git::)?([a-z][a-z0-9+.-]*://|[a-z0-9._-]+@[^/]*:|git@|github\\.com[/:])");
    private static final Pattern OVER_HTTP = Pattern.compile("(?i)(git::)?(https?://|github\\.com[/:])\\S+");

    private RemoteReference() {}

    static boolean is(String reference) {
        return REMOTE.matcher(reference).lookingAt();
    }

    /** The URL is left out of messages, since it can hold a password or a token. */
    static void check(String reference, String subject, boolean allowed) throws RenderException {
        if (!allowed) {
            throw new RenderException(subject + " names a remote file or base."
                    + " Copy it into the repository, or run Roundtrip with --allow-remote-bases");
        }
        // file: would read this machine's files, and SSH would use its keys. Kustomize retries a failed URL as a local
        // path.
        if (!OVER_HTTP.matcher(reference).matches() || reference.contains("..")) {
            throw new RenderException(subject + " names a remote file or base that is not a plain HTTP or HTTPS URL."
                    + " Use such a URL, without .. in it");
        }
    }
}
