package dev.roundtrip.writeback.read;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.writeback.format.FileNames;
import java.io.IOException;
import tools.jackson.databind.JsonNode;

/** Reads files of the state branch, which anyone with the right to push may have changed. */
public final class TreeFiles {
    public static final int FORMAT = 1;

    private TreeFiles() {}

    /** Returns the format that the branch's marker file gives, or 0 if that file is missing or malformed. */
    public static int formatOf(Tree tree) throws IOException {
        return document(tree, FileNames.MARKER).path("format").intValue(0);
    }

    /** Returns {@link Json#ABSENT} if the file is missing or malformed. */
    public static JsonNode document(Tree tree, String path) throws IOException {
        try {
            return tree.readFile(path).map(file -> YamlReader.read(path, file)).orElse(Json.ABSENT);
        } catch (YamlException _) {
            return Json.ABSENT;
        }
    }
}
