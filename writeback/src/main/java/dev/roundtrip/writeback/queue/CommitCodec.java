package dev.roundtrip.writeback.queue;

import dev.roundtrip.git.Author;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.format.Blob;
import dev.roundtrip.writeback.format.CommitMessage;
import dev.roundtrip.writeback.format.FileChanges;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Stores a {@link PendingCommit} as a JSON header and the files' contents, in gzip, whose checksum detects damage. */
final class CommitCodec {
    record Header(
            PendingCommit.Scope scope,
            Author author,
            Author committer,
            long epochMillis,
            CommitMessage message,
            List<String> written,
            Set<String> removed) {}

    private CommitCodec() {}

    static void write(PendingCommit commit, OutputStream file) throws IOException {
        List<Map.Entry<String, Blob>> written =
                List.copyOf(commit.files().written().entrySet());
        Header header = new Header(
                commit.scope(),
                commit.author(),
                commit.committer(),
                commit.time().toEpochMilli(),
                commit.message(),
                written.stream().map(Map.Entry::getKey).toList(),
                commit.files().removed());
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(file)))) {
            writePart(Json.MAPPER.writeValueAsBytes(header), out);
            for (Map.Entry<String, Blob> entry : written) {
                writePart(entry.getValue().content(), out);
            }
        }
    }

    static PendingCommit read(InputStream file) throws IOException {
        try (DataInputStream in = new DataInputStream(new GZIPInputStream(file))) {
            Header header = Json.MAPPER.readValue(in.readNBytes(in.readInt()), Header.class);
            Map<String, Blob> written = new HashMap<>();
            for (String path : header.written()) {
                written.put(path, new Blob(in.readNBytes(in.readInt())));
            }
            // The checksum is verified only on reading past the end.
            if (in.read() >= 0) {
                throw new IOException("it is longer than its header says");
            }
            return new PendingCommit(
                    header.scope(),
                    header.author(),
                    header.committer(),
                    Instant.ofEpochMilli(header.epochMillis()),
                    header.message(),
                    new FileChanges(written, header.removed()));
        }
    }

    private static void writePart(byte[] part, DataOutputStream out) throws IOException {
        out.writeInt(part.length);
        out.write(part);
    }
}
