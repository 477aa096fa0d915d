package dev.roundtrip.renderer.process;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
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

/**
 * What Linux says of one process, in bytes. All are zero for one that has ended.
 *
 * @param own the resident part that the kernel cannot drop and read again
 * @param mapped the writable memory that it has asked for, used or not
 */
record ProcessMemory(long resident, long own, long mapped) {
    private static final int RLIMIT_DATA = 2;
    private static final long NO_LIMIT = -1;
    private static final Optional<MethodHandle> PRLIMIT = prlimit();

    static ProcessMemory of(long pid) {
        try {
            String status = Files.readString(Path.of("/proc/" + pid + "/status"), StandardCharsets.ISO_8859_1);
            return new ProcessMemory(field(status, "VmRSS"), field(status, "RssAnon"), field(status, "VmData"));
        } catch (IOException _) {
            return new ProcessMemory(0, 0, 0);
        }
    }

    /** The container's limit or the machine's memory, unless {@code -XX:MaxRAM} says otherwise. */
    static long available() {
        VMOption given = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxRAM");
        return given.getOrigin() == VMOption.Origin.DEFAULT || given.getOrigin() == VMOption.Origin.ERGONOMIC
                ? ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize()
                : Long.parseLong(given.getValue());
    }

    /** Has the kernel refuse the process more than {@code mapped}. Where that is not allowed, nothing changes. */
    static void confine(long pid, long mapped) {
        if (PRLIMIT.isEmpty()) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limit = arena.allocateFrom(JAVA_LONG, mapped, NO_LIMIT);
            PRLIMIT.get().invoke((int) pid, RLIMIT_DATA, limit, MemorySegment.NULL);
        } catch (Throwable e) {
            throw new IllegalStateException("prlimit could not be called", e);
        }
    }

    @SuppressWarnings("restricted") // Java has no other way to limit a child, and the image has no shell for ulimit.
    private static Optional<MethodHandle> prlimit() {
        Linker linker = Linker.nativeLinker();
        return linker.defaultLookup()
                .find("prlimit")
                .map(function -> linker.downcallHandle(
                        function, FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS)));
    }

    private static long field(String status, String name) {
        int start = status.indexOf("\n" + name + ":");
        return start < 0
                ? 0
                : Long.parseLong(status.substring(start + name.length() + 2, status.indexOf("kB", start))
                                .strip())
                        << 10;
    }
}
