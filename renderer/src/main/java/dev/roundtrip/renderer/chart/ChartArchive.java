package dev.roundtrip.renderer.chart;

import dev.roundtrip.renderer.limits.LimitedStream;
import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.limits.RenderLimits;
import dev.roundtrip.renderer.model.RenderException;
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
import org.jspecify.annotations.Nullable;

/** Packs and unpacks charts. Helm always gets an archive, because that keeps file names exact and has no links. */
public final class ChartArchive {
    private static final int HEADER_LIMIT = 64 << 10;
    private static final int NAME_LIMIT = 1024;

    interface Receiver {
        /** @param path relative to the chart's folder */
        void accept(String path, byte[] content) throws RenderException;
    }

    private ChartArchive() {}

    static void unpack(String label, byte[] archive, Receiver receiver) throws RenderException {
        try (LimitedStream unpacked = new LimitedStream(
                        new GZIPInputStream(new ByteArrayInputStream(archive)), 3L * ChartFiles.MAX_BYTES);
                TarArchiveInputStream tar = new TarArchiveInputStream(unpacked, "UTF-8")) {
            boolean chart = false;
            for (TarArchiveEntry entry = next(tar, unpacked); entry != null; entry = next(tar, unpacked)) {
                List<String> steps = Arrays.stream(entry.getName().split("[/\\\\]"))
                        .skip(1)
                        .filter(step -> !step.isEmpty() && !step.equals("."))
                        .toList();
                if (steps.contains("..") || entry.isSymbolicLink() || entry.isLink()) {
                    throw new RenderException(
                            label + " holds a link, or a path that leaves it. Make it with helm package");
                }
                if (entry.getName().length() > NAME_LIMIT) {
                    throw new RenderException(
                            "%s holds a path of more than %d characters. Shorten it".formatted(label, NAME_LIMIT));
                }
                if (!entry.isDirectory() && !steps.isEmpty()) {
                    chart |= steps.equals(List.of("Chart.yaml"));
                    String path = String.join("/", steps);
                    receiver.accept(path, content(tar, entry, label + ": " + path));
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

    /** Limits the next header, because the library buffers a long name or an extended header of any length. */
    private static @Nullable TarArchiveEntry next(TarArchiveInputStream tar, LimitedStream unpacked)
            throws IOException {
        unpacked.allow(HEADER_LIMIT);
        TarArchiveEntry entry = tar.getNextEntry();
        unpacked.allow(RenderLimits.FILE + HEADER_LIMIT);
        return entry;
    }

    private static byte[] content(TarArchiveInputStream tar, TarArchiveEntry entry, String file)
            throws IOException, RenderException {
        long size = entry.getRealSize();
        if (size > RenderLimits.FILE) {
            throw new RenderException("%s has %s unpacked, and one file may have %s. List it in .helmignore"
                    .formatted(file, RenderLimits.size(size), RenderLimits.size(RenderLimits.FILE)));
        }
        return MemoryBudget.borrow(file, 2 * size, () -> tar.readNBytes((int) size));
    }

    public static byte[] pack(ChartFiles chart) throws IOException {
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
