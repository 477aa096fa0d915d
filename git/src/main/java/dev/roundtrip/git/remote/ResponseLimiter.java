package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitLimits;
import dev.roundtrip.git.net.TappedStream;
import java.io.InputStream;

/** Limits what a server sends in one exchange apart from the pack, because JGit keeps all of that in memory. */
final class ResponseLimiter {
    private final RemoteAddress address;
    private final long limit;
    private long inMemory;

    ResponseLimiter(RemoteAddress address, long limit) {
        this.address = address;
        this.limit = limit;
    }

    InputStream counting(InputStream in) {
        return new TappedStream(in, (_, _, count) -> {
            inMemory += count;
            if (inMemory > limit) {
                throw new ExplainedException.TooLarge(address.display() + " sent more than " + GitLimits.size(limit)
                        + " of refs and messages, which is the limit. Delete branches and tags that are not needed.");
            }
        });
    }

    /** Stops counting bytes that were part of a pack, which goes to disk. */
    void stored(int count) {
        inMemory -= count;
    }
}
