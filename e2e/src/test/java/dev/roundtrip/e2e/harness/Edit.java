package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;

/** A change to the files of a working copy. */
@FunctionalInterface
public interface Edit {
    void apply(Path folder) throws IOException;

    /** The same change, made in a subfolder. */
    default Edit under(String subfolder) {
        return folder -> apply(folder.resolve(subfolder));
    }

    static Edit all(Collection<? extends Edit> edits) {
        return folder -> {
            for (Edit edit : edits) {
                edit.apply(folder);
            }
        };
    }

    static Edit file(String path, String text) {
        return folder -> Folders.write(folder.resolve(path), text);
    }

    static Edit without(String path) {
        return folder -> Folders.delete(folder.resolve(path));
    }

    /** Replaces every file by those of one step of a case. */
    static Edit step(String name, int step) {
        return folder -> {
            try (var entries = Files.list(folder)) {
                entries.toList().forEach(Folders::delete);
            }
            Folders.copy(caseFolder(name, Integer.toString(step)), folder);
        };
    }

    static Path caseFolder(String name, String step) {
        return Path.of("src/test/resources/cases", name, step).toAbsolutePath();
    }
}
