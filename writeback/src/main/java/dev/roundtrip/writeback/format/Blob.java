package dev.roundtrip.writeback.format;

import dev.roundtrip.git.cache.BranchRepository;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A file's content. It is kept compressed, because every file of every open folder stays in memory. */
public final class Blob {
    private final String id;
    private final byte[] deflated;

    public Blob(byte[] content) {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(buffer)) {
            out.write(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.id = BranchRepository.blobId(content);
        this.deflated = buffer.toByteArray();
    }

    /** Git's object id for this content. */
    public String id() {
        return id;
    }

    public int compressedSize() {
        return deflated.length;
    }

    public byte[] content() {
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Blob blob && id.equals(blob.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }
}
