package dev.roundtrip.renderer.limits;

import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads a stream of unknown length into memory, for as long as the heap has room. */
public final class Bytes {
    private static final int CHUNK = 256 << 10;

    private Bytes() {}

    /** Empty if there are more than {@code limit}. */
    public static Optional<byte[]> read(InputStream stream, int limit, String subject)
            throws IOException, RenderException {
        List<byte[]> chunks = new ArrayList<>();
        int size = 0;
        for (byte[] chunk = stream.readNBytes(CHUNK); chunk.length > 0; chunk = stream.readNBytes(CHUNK)) {
            size += chunk.length;
            if (size > limit) {
                return Optional.empty();
            }
            chunks.add(chunk);
            MemoryBudget.require(subject, size);
        }
        int length = size;
        return Optional.of(MemoryBudget.spend(subject, length, () -> join(chunks, length)));
    }

    private static byte[] join(List<byte[]> chunks, int length) {
        byte[] all = new byte[length];
        int offset = 0;
        for (byte[] chunk : chunks) {
            System.arraycopy(chunk, 0, all, offset, chunk.length);
            offset += chunk.length;
        }
        return all;
    }
}
