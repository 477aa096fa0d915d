package dev.roundtrip.renderer;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Fails past a total, or past the current ration. That bounds what a library can buffer during one call. */
final class RationedStream extends ProxyInputStream {
    static final class Spent extends IOException {}

    private long total;
    private long ration = Long.MAX_VALUE;

    RationedStream(InputStream source, long total) {
        super(source);
        this.total = total;
    }

    /** Allows this much from here on. */
    void ration(long bytes) {
        ration = bytes;
    }

    @Override
    public long skip(long count) throws IOException {
        long skipped = super.skip(count);
        afterRead((int) skipped);
        return skipped;
    }

    @Override
    protected void afterRead(int count) throws Spent {
        total -= Math.max(0, count);
        ration -= Math.max(0, count);
        if (total < 0 || ration < 0) {
            throw new Spent();
        }
    }
}
