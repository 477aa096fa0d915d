package dev.roundtrip.git.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.Tree;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

final class Trees {
    private Trees() {}

    static String text(Tree tree, String path) throws IOException {
        return new String(tree.read(tree.find(path).orElseThrow()), UTF_8);
    }

    static Map<String, String> files(Tree tree) throws IOException {
        Map<String, String> files = new TreeMap<>();
        collect(tree, tree.find("").orElseThrow(), files);
        return files;
    }

    private static void collect(Tree tree, Tree.Entry folder, Map<String, String> files) throws IOException {
        for (Tree.Entry entry : tree.list(folder)) {
            if (entry.type() == Tree.Type.FOLDER) {
                collect(tree, entry, files);
            } else {
                files.put(entry.path(), new String(tree.read(entry), UTF_8));
            }
        }
    }
}
