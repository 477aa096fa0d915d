package dev.roundtrip.renderer.limits;

import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.io.output.ByteArrayOutputStream;

/** Reads a stream of unknown length into memory, within a limit and the {@link MemoryBudget}. */
public final class Bytes {
    private static final int CHUNK = 256 << 10;

    private Bytes() {}

    /** Returns empty if the stream has more than {@code limit} bytes. */
    public static Optional<byte[]> read(InputStream stream, int limit, String subject)
            throws IOException, RenderException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (byte[] chunk = stream.readNBytes(CHUNK); chunk.length > 0; chunk = stream.readNBytes(CHUNK)) {
            if (all.size() + chunk.length > limit) {
                return Optional.empty();
            }
            MemoryBudget.hold(subject, 3L * chunk.length);
            all.write(chunk);
        }
        return Optional.of(all.toByteArray());
    }
}
