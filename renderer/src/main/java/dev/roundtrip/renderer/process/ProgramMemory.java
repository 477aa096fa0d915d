package dev.roundtrip.renderer.process;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
import dev.roundtrip.renderer.limits.MemoryBudget;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The memory cap of a child program, in bytes. Programs and the heap share one container, so a program borrows the same
 * fraction of the {@link MemoryBudget} as its cap is of the memory that an idle controller leaves.
 */
final class ProgramMemory {
    /** Enough for Helm with a small chart. A program gets this much even if the budget is used up. */
    private static final long SMALLEST_CAP = 64 << 20;

    /** An idle JVM, the programs' code, and a margin for what a program allocates between two checks. */
    private static final long OVERHEAD = 256 << 20;

    private static final long ROOM = Math.max(SMALLEST_CAP, containerLimit() - OVERHEAD);
    private static final double PERMITS_PER_BYTE = (double) MemoryBudget.CAPACITY / ROOM;

    /** The cap of a program's first run. It is small, so that several programs can run at once. */
    static final long FIRST_CAP = Math.clamp(ROOM / 4, SMALLEST_CAP, 512 << 20);

    /** Go maps more than it uses, for its threads' stacks and its runtime's tables. */
    private static final long MAPPED_BUT_UNUSED = 160 << 20;

    private static final int RLIMIT_DATA = 2;
    private static final long NO_LIMIT = -1;
    private static final Optional<MethodHandle> PRLIMIT = prlimit();
    private static final Pattern USED = Pattern.compile("RssAnon:\\s++(\\d++) kB");

    private ProgramMemory() {}

    static long permitsFor(long cap) {
        return (long) (cap * PERMITS_PER_BYTE);
    }

    /** The cap that {@code permits} pay for, up to {@code wanted}. */
    static long capFor(long permits, long wanted) {
        return permits >= permitsFor(wanted)
                ? wanted
                : Math.min(wanted, Math.max(SMALLEST_CAP, (long) (permits / PERMITS_PER_BYTE)));
    }

    /** Has the kernel stop gradual growth. This works even while the JVM is paused for a garbage collection. */
    static void limit(Process process, long cap) {
        if (PRLIMIT.isEmpty()) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limit = arena.allocateFrom(JAVA_LONG, cap + MAPPED_BUT_UNUSED, NO_LIMIT);
            PRLIMIT.get().invoke((int) process.pid(), RLIMIT_DATA, limit, MemorySegment.NULL);
        } catch (Throwable e) {
            throw new IllegalStateException("prlimit could not be called", e);
        }
    }

    /**
     * Whether the process uses more than its cap. {@link #limit} alone is not enough: Go reserves addresses first and
     * then maps over them, and Linux lets one such mapping of any size pass {@code RLIMIT_DATA}.
     */
    static boolean exceeds(Process process, long cap) {
        try {
            Matcher used = USED.matcher(
                    Files.readString(Path.of("/proc/" + process.pid() + "/status"), StandardCharsets.ISO_8859_1));
            return used.find() && Long.parseLong(used.group(1)) << 10 > cap;
        } catch (IOException _) {
            return false;
        }
    }

    /** The container's limit or the machine's memory, unless {@code -XX:MaxRAM} overrides it. */
    private static long containerLimit() {
        VMOption given = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxRAM");
        return given.getOrigin() == VMOption.Origin.DEFAULT || given.getOrigin() == VMOption.Origin.ERGONOMIC
                ? ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize()
                : Long.parseLong(given.getValue());
    }

    @SuppressWarnings("restricted") // Java has no other way to limit a child, and the image has no shell for ulimit.
    private static Optional<MethodHandle> prlimit() {
        Linker linker = Linker.nativeLinker();
        return linker.defaultLookup()
                .find("prlimit")
                .map(function -> linker.downcallHandle(
                        function, FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS)));
    }
}
