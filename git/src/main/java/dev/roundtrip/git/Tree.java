package dev.roundtrip.git;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The files of one revision. Paths are relative to the root, joined by {@code /}, with no {@code .} or {@code ..}; the
 * root is the empty string. Links are never followed.
 */
public interface Tree {
    enum Type {
        FILE,
        FOLDER,
        /** A symbolic link, whose content is its target. */
        LINK,
        /** A submodule that {@code .gitmodules} does not list. In a source, listed submodules appear as folders. */
        SUBMODULE
    }

    /** Equal {@code id}s mean equal content. For a folder, that includes everything below it. */
    record Entry(String path, Type type, String id) {
        public String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    Optional<Entry> find(String path) throws IOException;

    /** A folder's direct children, sorted by name. */
    List<Entry> list(Entry folder) throws IOException;

    byte[] read(Entry file) throws IOException;

    /** Empty unless the path is a regular file. */
    default Optional<byte[]> readFile(String path) throws IOException {
        Optional<Entry> file = find(path).filter(entry -> entry.type() == Type.FILE);
        return file.isEmpty() ? Optional.empty() : Optional.of(read(file.get()));
    }

    /** The same files, for reads that cannot affect the render's result. A tree that tracks reads ignores these. */
    default Tree untracked() {
        return this;
    }
}
