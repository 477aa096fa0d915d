package dev.roundtrip.controller.redaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.Tree;
import dev.roundtrip.writeback.origin.ValueLine;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The literal values in the files that a GitSync's renders have read. A renderer reads a file again only when it has
 * changed, so this must live as long as the renderer. Submodules are other repositories, so they do not count.
 */
final class SourceLiterals {
    private static final String MODULES = ".gitmodules";

    private final Set<String> unscanned = ConcurrentHashMap.newKeySet();
    private final Map<String, long[]> scanned = new HashMap<>();
    private long[] hashes = {};

    Tree trackReads(Tree tree) {
        return new Tree() {
            @Override
            public Optional<Entry> find(String path) throws IOException {
                return tree.find(path);
            }

            @Override
            public List<Entry> list(Entry folder) throws IOException {
                return tree.list(folder);
            }

            @Override
            public byte[] read(Entry file) throws IOException {
                unscanned.add(file.path());
                return tree.read(file);
            }
        };
    }

    /** The renderer will not read the files that both repositories share, so they are all scanned again. */
    void repositoryChanged() {
        unscanned.addAll(scanned.keySet());
    }

    static boolean hasSubmodules(Tree tree) throws IOException {
        return tree.find(MODULES).isPresent();
    }

    /** Scans the files that have been read since the last call. */
    void scan(Tree tree) throws IOException {
        if (unscanned.isEmpty()) {
            return;
        }
        List<String> submodules = submodules(tree);
        for (String path : List.copyOf(unscanned)) {
            Optional<byte[]> file =
                    submodules.stream().anyMatch(path::startsWith) ? Optional.empty() : tree.readFile(path);
            file.ifPresentOrElse(bytes -> scanned.put(path, FileLiterals.of(path, bytes)), () -> scanned.remove(path));
            unscanned.remove(path);
        }
        hashes = scanned.values().stream()
                .flatMapToLong(Arrays::stream)
                .sorted()
                .distinct()
                .toArray();
    }

    boolean contain(String line) {
        return Arrays.binarySearch(hashes, ValueLine.hash(line)) >= 0;
    }

    boolean containUnder(String name, String line) {
        return Arrays.binarySearch(hashes, FileLiterals.pair(name, line)) >= 0;
    }

    private static List<String> submodules(Tree tree) throws IOException {
        return new String(tree.readFile(MODULES).orElse(new byte[0]), UTF_8)
                .lines()
                .map(line -> line.split("=", 2))
                .filter(setting -> setting.length == 2 && setting[0].strip().equalsIgnoreCase("path"))
                .map(setting -> setting[1].strip().replaceAll("^\"|/?\"?$", "") + "/")
                .toList();
    }
}
