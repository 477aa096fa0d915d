package dev.roundtrip.renderer.files;

import dev.roundtrip.git.IgnoreFile;
import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.TextFiles;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code .sourceignore} files that apply in a folder: the deepest one, and through {@code outer} all the others.
 *
 * @param id the same for the same files
 */
public record SourceIgnore(
        @Nullable SourceIgnore outer,
        String folder,
        @Nullable IgnoreFile file,
        String id) {
    public static final String FILE_NAME = ".sourceignore";

    private static final SourceIgnore NONE = new SourceIgnore(null, "", null, "");

    /** JGit matches a name by backtracking, so each further wildcard multiplies the time that it may take. */
    private static final Pattern TOO_MANY_WILDCARDS = Pattern.compile("\\*(?:[^*/]*+\\*){4}");

    /** The rules of the folders above {@code path}, from the repository's root down. */
    public static SourceIgnore above(ConfinedTree revision, String path) throws IOException, RenderException {
        SourceIgnore rules = path.isEmpty() ? NONE : NONE.entering(revision, "");
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            rules = rules.entering(revision, path.substring(0, slash));
        }
        return rules;
    }

    public SourceIgnore entering(ConfinedTree revision, String folder) throws IOException, RenderException {
        Optional<Tree.Entry> found = revision.file(folder, FILE_NAME);
        if (found.isEmpty()) {
            return this;
        }
        Tree.Entry entry = found.get();
        String text = TextFiles.decode(revision.read(entry));
        if (text.lines()
                .anyMatch(line -> !line.startsWith("#")
                        && TOO_MANY_WILDCARDS.matcher(line).find())) {
            throw new RenderException(entry.path() + ": a pattern has more than four * in one name. Use fewer");
        }
        return new SourceIgnore(this, folder, new IgnoreFile(entry.path(), text), id + "/" + folder + ":" + entry.id());
    }

    public boolean ignores(String path, boolean isFolder) {
        return file != null
                && outer != null
                && file.ignores(path.substring(folder.isEmpty() ? 0 : folder.length() + 1), isFolder)
                        .orElseGet(() -> outer.ignores(path, isFolder));
    }
}
