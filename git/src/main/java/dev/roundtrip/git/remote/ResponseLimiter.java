package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitLimits;
import java.io.IOException;
import java.io.InputStream;

/** Counts what a server sends in one exchange, since JGit keeps in memory all that is not part of a pack. */
public final class ResponseLimiter {
    /** Hears of the bytes that pass through a stream. */
    interface Tap {
        void passed(byte[] bytes, int offset, int count) throws IOException;
    }

    private final RemoteAddress address;
    private final long limit;
    private long held;

    public ResponseLimiter(RemoteAddress address, long limit) {
        this.address = address;
        this.limit = limit;
    }

    public InputStream counting(InputStream in) {
        return tapped(in, (_, _, count) -> {
            held += count;
            if (held > limit) {
                throw new ExplainedException.TooLarge(address.display() + " sent more than " + GitLimits.size(limit)
                        + " of refs and messages, which is the limit. Delete branches and tags that are not needed.");
            }
        });
    }

    /** These bytes turned out to be a pack's, and went to disk. */
    public void stored(int count) {
        held -= count;
    }

    static InputStream tapped(InputStream in, Tap tap) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = in.read(bytes, offset, length);
                if (count > 0) {
                    tap.passed(bytes, offset, count);
                }
                return count;
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }
}
