package dev.roundtrip.git.remote;

import dev.roundtrip.git.Digests;
import dev.roundtrip.git.RepositoryUrl;
import java.util.List;

/** A repository on a server, and how to get in. */
public record Remote(String url, Credentials credentials) {
    public Remote {
        url = url.strip();
    }

    /** A digest of the URL and the credentials, by which what is kept on disk for them is found again. */
    public String fingerprint() {
        return Digests.of(List.of(url, Digests.of(credentials.values())));
    }

    @Override
    public String toString() {
        return RepositoryUrl.display(url);
    }
}
