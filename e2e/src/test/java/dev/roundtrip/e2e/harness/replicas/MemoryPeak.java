package dev.roundtrip.e2e.harness.replicas;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Samples what a container would be charged for a process: its resident size, and its children's own memory. */
public final class MemoryPeak implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicLong peak = new AtomicLong();
    private final ProcessHandle process;

    @SuppressWarnings("FutureReturnValueIgnored") // Closing ends it.
    public MemoryPeak(ProcessHandle process) {
        this.process = process;
        timer.scheduleWithFixedDelay(this::sample, 0, 20, TimeUnit.MILLISECONDS);
    }

    /** In MiB, since the last call. */
    public long take() {
        sample();
        return peak.getAndSet(0) >> 10;
    }

    private void sample() {
        long children = process.descendants().mapToLong(this::ownKilobytes).sum();
        peak.accumulateAndGet(kilobytes(status(process), "VmRSS") + children, Math::max);
    }

    /** Between fork and exec, a child shows its parent's memory, so only the known programs count. */
    private long ownKilobytes(ProcessHandle child) {
        String status = status(child);
        return status.matches("(?s)Name:\\s+(helm|kustomize|sops)\n.*") ? kilobytes(status, "RssAnon") : 0;
    }

    private static String status(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/status"));
        } catch (IOException _) {
            return "";
        }
    }

    private static long kilobytes(String status, String field) {
        var found = Pattern.compile(field + ":\\s+(\\d+) kB").matcher(status);
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
