package dev.roundtrip.renderer;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Packaged charts. Helm is always given one, which keeps every file's name exact and holds no link. */
final class ChartArchive {
    interface Receiver {
        /** @param path from the chart's folder */
        void accept(String path, byte[] content) throws RenderException;
    }

    private ChartArchive() {}

    static void unpack(String label, byte[] archive, Receiver receiver) throws RenderException {
        try (TarArchiveInputStream tar = new TarArchiveInputStream(
                BoundedInputStream.builder()
                        .setInputStream(new GZIPInputStream(new ByteArrayInputStream(archive)))
                        .setMaxCount(2L * ChartFiles.MAX_BYTES)
                        .get(),
                "UTF-8")) {
            boolean chart = false;
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                List<String> steps = Arrays.stream(entry.getName().split("[/\\\\]"))
                        .skip(1)
                        .filter(step -> !step.isEmpty() && !step.equals("."))
                        .toList();
                if (steps.contains("..") || entry.isSymbolicLink() || entry.isLink()) {
                    throw new RenderException(
                            label + " holds a link, or a path that leaves it. Make it with helm package");
                }
                if (!entry.isDirectory() && !steps.isEmpty()) {
                    chart |= steps.equals(List.of("Chart.yaml"));
                    receiver.accept(String.join("/", steps), tar.readNBytes(ChartFiles.MAX_BYTES + 1));
                }
            }
            if (!chart) {
                throw new RenderException(label + " holds no Chart.yaml. Make it with helm package");
            }
        } catch (IOException _) {
            throw new RenderException(
                    label
                            + " is not a packaged chart, or is cut short. Make it with helm package, and keep it out of Git LFS");
        }
    }

    static byte[] pack(ChartFiles chart) throws IOException {
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(archive), "UTF-8")) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            tar.setAddPaxHeadersForNonAsciiNames(true);
            for (Map.Entry<String, byte[]> file : chart.files().entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry("chart/" + file.getKey());
                entry.setSize(file.getValue().length);
                tar.putArchiveEntry(entry);
                tar.write(file.getValue());
                tar.closeArchiveEntry();
            }
        }
        return archive.toByteArray();
    }
}
