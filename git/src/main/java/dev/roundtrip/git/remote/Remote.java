package dev.roundtrip.git.remote;

import dev.roundtrip.git.Digests;
import dev.roundtrip.git.RepositoryUrl;
import java.util.List;

/** A repository's URL, with the credentials for it. */
public record Remote(String url, Credentials credentials) {
    public Remote {
        url = url.strip();
    }

    /** A digest of the URL and the credentials. It names this remote's cache and queued commits on disk. */
    public String fingerprint() {
        return Digests.of(List.of(url, Digests.of(credentials.values())));
    }

    @Override
    public String toString() {
        return RepositoryUrl.display(url);
    }
}
