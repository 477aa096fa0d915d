package dev.roundtrip.git;

/** A repository on a server, and how to get in. */
public record Remote(String url, Credentials credentials) {
    public Remote {
        url = url.strip();
    }

    @Override
    public String toString() {
        return RepositoryUrl.display(url);
    }
}
