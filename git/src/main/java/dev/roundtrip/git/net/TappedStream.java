package dev.roundtrip.git.net;

import java.io.IOException;
import java.io.InputStream;

/** Shows a listener the bytes that are read from a stream. The listener can stop the reader by throwing. */
public final class TappedStream extends InputStream {
    public interface Listener {
        void onRead(byte[] bytes, int offset, int count) throws IOException;
    }

    private final InputStream in;
    private final Listener listener;

    public TappedStream(InputStream in, Listener listener) {
        this.in = in;
        this.listener = listener;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = in.read(bytes, offset, length);
        if (count > 0) {
            listener.onRead(bytes, offset, count);
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
