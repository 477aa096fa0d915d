package dev.roundtrip.renderer.limits;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Fails after a total number of bytes, or after the current allowance. That bounds what a library buffers in one call. */
public final class LimitedStream extends ProxyInputStream {
    public static final class LimitExceeded extends IOException {}

    private long total;
    private long allow = Long.MAX_VALUE;

    public LimitedStream(InputStream source, long total) {
        super(source);
        this.total = total;
    }

    /** Allows this many bytes until the next call. */
    public void allow(long bytes) {
        allow = bytes;
    }

    @Override
    public long skip(long count) throws IOException {
        long skipped = super.skip(count);
        afterRead((int) skipped);
        return skipped;
    }

    @Override
    protected void afterRead(int count) throws LimitExceeded {
        total -= Math.max(0, count);
        allow -= Math.max(0, count);
        if (total < 0 || allow < 0) {
            throw new LimitExceeded();
        }
    }
}
