package dev.roundtrip.git.cache;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.InflaterInputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.ObjectWalk;

/** Checks a repository for damage. That is slow, because it reads every file. */
final class CacheIntegrity {
    private static final int BLOCK = 64 * 1024;

    private CacheIntegrity() {}

    /** @throws IOException if an object that a ref reaches is missing */
    static void requireReachable(Repository repository) throws IOException {
        try (ObjectWalk walk = new ObjectWalk(repository)) {
            repository.getObjectDatabase().getShallowCommits();
            for (Ref ref : repository.getRefDatabase().getRefs()) {
                walk.markStart(walk.parseAny(ref.getObjectId()));
            }
            walk.checkConnectivity();
        }
    }

    /** Checks unreachable files too, because a fetch skips an object that seems to exist and then fails on it. */
    static boolean checksumsMatch(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                if (!isIntact(file, folder.relativize(file).toString())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** JGit allocates as much memory as an index announces, so a damaged one could crash the process at every start. */
    static void verifyIndexes(Path folder) throws IOException {
        try (DirectoryStream<Path> indexes = Files.newDirectoryStream(folder.resolve("objects/pack"), "pack-*.idx")) {
            for (Path index : indexes) {
                if (!endsInItsChecksum(index)) {
                    throw new IOException(index.getFileName() + " is damaged");
                }
            }
        }
    }

    private static boolean isIntact(Path file, String name) throws IOException {
        if (name.matches("objects/[0-9a-f]{2}/[0-9a-f]{38}")) {
            try (InputStream in = new InflaterInputStream(Files.newInputStream(file))) {
                return DigestUtils.sha1Hex(in)
                        .equals(name.substring("objects/".length()).replace("/", ""));
            }
        }
        if (name.matches("objects/pack/pack-.*\\.(pack|idx|rev)")) {
            return endsInItsChecksum(file);
        }
        // A process that is killed while it writes leaves its lock behind.
        if (name.endsWith(".lock")) {
            return false;
        }
        // JGit omits a malformed ref from its lists, but fails when that ref is looked up by name.
        return !name.startsWith("refs/")
                || Files.readString(file, StandardCharsets.ISO_8859_1).matches("[0-9a-f]{40}\n");
    }

    private static boolean endsInItsChecksum(Path file) throws IOException {
        MessageDigest digest = Constants.newMessageDigest();
        try (InputStream in = Files.newInputStream(file)) {
            for (long left = Files.size(file) - digest.getDigestLength(); left > 0; left -= BLOCK) {
                digest.update(in.readNBytes((int) Math.min(left, BLOCK)));
            }
            return Arrays.equals(digest.digest(), in.readAllBytes());
        }
    }
}
