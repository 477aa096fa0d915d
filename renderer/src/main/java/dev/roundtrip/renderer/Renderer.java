package dev.roundtrip.renderer;

import dev.roundtrip.git.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Renders the revisions of one GitSync. */
public final class Renderer {
    private final RenderTools tools;

    public Renderer(RenderTools tools) {
        this.tools = tools;
    }

    public Rendering render(Tree tree, RenderRequest request) throws RenderException {
        if (request.kustomize().needsKustomize() && tools.find("kustomize").isEmpty()) {
            throw RenderException.retryable("the program kustomize was not found. Put it on the PATH");
        }
        List<Rendered> objects = new ArrayList<>();
        List<String> notices = new ArrayList<>();
        try {
            Tree.Entry root = tree.find(request.path())
                    .orElseThrow(() -> new RenderException("the path " + request.path() + " does not exist"));
            collect(tree, root, objects, notices);
        } catch (IOException e) {
            throw RenderException.retryable("the files could not be read: " + e.getMessage());
        }
        return new Rendering(objects, notices);
    }

    private static void collect(Tree tree, Tree.Entry entry, List<Rendered> objects, List<String> notices)
            throws IOException, RenderException {
        if (entry.type() == Tree.Type.FOLDER) {
            for (Tree.Entry child : tree.list(entry)) {
                if (child.type() != Tree.Type.FOLDER || !child.name().startsWith(".")) {
                    collect(tree, child, objects, notices);
                }
            }
        } else if (entry.name().matches(".*\\.(yaml|yml|json)")) {
            Rendering file = ManifestFile.read(entry.path(), tree.read(entry));
            objects.addAll(file.objects());
            notices.addAll(file.notices());
        }
    }
}
