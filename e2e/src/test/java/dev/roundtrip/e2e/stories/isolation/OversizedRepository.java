package dev.roundtrip.e2e.stories.isolation;

import static dev.roundtrip.e2e.stories.isolation.OversizedFiles.MIB;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.Repo;
import dev.roundtrip.e2e.process.Folders;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Grows a repository until it just exceeds a limit on fetching. {@code words} is text that the error message must contain. */
record OversizedRepository(String limit, Consumer<Repo> grow, String words) {
    static OversizedRepository cheap() {
        return new OversizedRepository(
                "one file of a repository",
                repo -> commit(repo, 0, 1, _ -> new byte[100 * MIB + 1]),
                "a file of more than 100 MiB");
    }

    static List<OversizedRepository> costly() {
        return List.of(
                new OversizedRepository(
                        "a file sent as a difference",
                        repo -> commit(repo, 1, 2, n -> noise(0, 32 * MIB + 1 + n)),
                        "a file of more than 32 MiB that the server sends as its difference"),
                new OversizedRepository(
                        "a download", repo -> commit(repo, 0, 57, n -> noise(n, 9 * MIB)), "512 MiB to download"),
                new OversizedRepository(
                        "a download unpacked",
                        repo -> commit(repo, 0, 129, n -> filled(n, 16 * MIB)),
                        "more than 2048 MiB of files"),
                new OversizedRepository(
                        "objects of a download",
                        repo -> commit(repo, 0, 500_000, n -> String.valueOf(n).getBytes(US_ASCII)),
                        "more than 500,000 files"),
                new OversizedRepository("refs", repo -> tag(repo, 260_000), "more than 16 MiB of refs"));
    }

    /** Commits that many submodules, each of which is the repository's present commit. */
    static void addSubmodules(Repo repo, int count) {
        String tip = repo.tip("main");
        importCommit(repo, 0, out -> {
            StringBuilder listing = new StringBuilder();
            for (int n = 0; n < count; n++) {
                out.write("M 160000 %s part-%d\n".formatted(tip, n).getBytes(US_ASCII));
                listing.append("[submodule \"%d\"]\npath = part-%d\nurl = %s\n".formatted(n, n, repo.url()));
            }
            write(out, ".gitmodules", listing.toString().getBytes(US_ASCII));
        });
    }

    /** @param depth of the chains of differences, so 0 for none */
    private static void commit(Repo repo, int depth, int files, IntFunction<byte[]> content) {
        importCommit(repo, depth, out -> {
            for (int n = 0; n < files; n++) {
                write(out, "d" + n / 1000 + "/" + n + ".bin", content.apply(n));
            }
        });
    }

    private interface Changes {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Writes straight into one pack, which the server sends as it is. A working copy would take minutes. */
    private static void importCommit(Repo repo, int depth, Changes changes) {
        try {
            Process git = repo.bare()
                    .with("-c", "pack.compression=1", "-c", "fastimport.unpackLimit=0")
                    .with("fast-import", "--quiet", "--depth=" + depth)
                    .builder()
                    .redirectError(Redirect.INHERIT)
                    .start();
            try (OutputStream out = new BufferedOutputStream(git.getOutputStream())) {
                out.write("commit refs/heads/main\ncommitter Shop Team <shop@example.org> 0 +0000\ndata 0\nfrom %s\n"
                        .formatted(repo.tip("main"))
                        .getBytes(US_ASCII));
                changes.writeTo(out);
            }
            assertThat(git.onExit().join().exitValue()).as("git fast-import").isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void write(OutputStream out, String path, byte[] content) throws IOException {
        out.write(("M 644 inline " + path + "\ndata " + content.length + "\n").getBytes(US_ASCII));
        out.write(content);
        out.write('\n');
    }

    /** Only under the old protocol does a server list refs that were not asked for. */
    private static void tag(Repo repo, int count) {
        String tip = repo.tip("main");
        repo.hosted().useOldProtocol();
        Folders.write(
                repo.hosted().path().resolve("packed-refs"),
                IntStream.range(0, count)
                        .mapToObj(n -> "%s refs/tags/v1.0.%06d\n".formatted(tip, n))
                        .collect(Collectors.joining()));
    }

    private static byte[] noise(int seed, int size) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    private static byte[] filled(int value, int size) {
        byte[] bytes = new byte[size];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }
}
