package dev.roundtrip.renderer.files;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.Utf8;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code .sourceignore} files that apply in a folder, in gitignore's syntax. */
public final class SourceIgnore {
    private static final SourceIgnore NONE = new SourceIgnore(List.of(), "");

    /** @param segments the pattern between slashes, with {@link #ANY_FOLDERS} for {@code **} */
    private record Rule(String folder, List<Wildcard> segments, boolean foldersOnly, boolean includes) {
        private static final Wildcard ANY_FOLDERS = new Wildcard("**");

        static Rule parse(String folder, String line) {
            boolean includes = line.startsWith("!");
            boolean foldersOnly = line.endsWith("/");
            String pattern = line.substring(includes ? 1 : 0, line.length() - (foldersOnly ? 1 : 0));
            String anchored = pattern.contains("/") ? pattern.replaceFirst("^/", "") : "**/" + pattern;
            List<Wildcard> segments = new ArrayList<>();
            for (String segment : (anchored.endsWith("/**") ? anchored + "/*" : anchored).split("/", -1)) {
                segments.add(segment.equals("**") ? ANY_FOLDERS : new Wildcard(segment));
            }
            return new Rule(folder, segments, foldersOnly, includes);
        }

        boolean matches(String path) {
            String[] names =
                    path.substring(folder.isEmpty() ? 0 : folder.length() + 1).split("/", -1);
            BitSet ends = new BitSet();
            ends.set(0);
            for (Wildcard segment : segments) {
                BitSet next = new BitSet();
                if (segment.equals(ANY_FOLDERS) && !ends.isEmpty()) {
                    next.set(ends.nextSetBit(0), names.length + 1);
                } else {
                    ends.stream()
                            .filter(at -> at < names.length && segment.matches(names[at]))
                            .forEach(at -> next.set(at + 1));
                }
                ends = next;
            }
            return ends.get(names.length);
        }
    }

    private final List<Rule> rules;
    private final String fileIds;

    private SourceIgnore(List<Rule> rules, String fileIds) {
        this.rules = rules;
        this.fileIds = fileIds;
    }

    /** The rules of the folders above {@code path}, from the repository's root down. */
    public static SourceIgnore above(ConfinedTree revision, String path) throws IOException, RenderException {
        SourceIgnore rules = path.isEmpty() ? NONE : NONE.entering(revision, "");
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            rules = rules.entering(revision, path.substring(0, slash));
        }
        return rules;
    }

    public SourceIgnore entering(ConfinedTree revision, String folder) throws IOException, RenderException {
        Optional<Tree.Entry> file = revision.file(folder, ".sourceignore");
        if (file.isEmpty()) {
            return this;
        }
        List<Rule> all = new ArrayList<>(rules);
        new String(Utf8.of(revision.read(file.get())), StandardCharsets.UTF_8)
                .lines()
                .map(line -> line.stripTrailing() + (line.stripTrailing().endsWith("\\") ? " " : ""))
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .forEach(line -> all.add(Rule.parse(folder, line)));
        return new SourceIgnore(all, fileIds + "/" + folder + ":" + file.get().id());
    }

    /** The last rule that matches decides. */
    public boolean ignores(String path, boolean folder) {
        for (Rule rule : rules.reversed()) {
            if ((folder || !rule.foldersOnly()) && rule.matches(path)) {
                return !rule.includes();
            }
        }
        return false;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SourceIgnore those && fileIds.equals(those.fileIds);
    }

    @Override
    public int hashCode() {
        return fileIds.hashCode();
    }
}
