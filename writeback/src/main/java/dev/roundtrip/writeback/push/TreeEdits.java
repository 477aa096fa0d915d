package dev.roundtrip.writeback.push;

import dev.roundtrip.git.FileEdit;
import dev.roundtrip.git.Tree;
import dev.roundtrip.writeback.format.Blob;
import dev.roundtrip.writeback.format.FileChanges;
import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.format.SummaryPages;
import dev.roundtrip.writeback.queue.PendingCommit;
import dev.roundtrip.writeback.read.TreeFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Computes the edits that make one {@link PendingCommit} on a given tree. All stay inside the commit's folder. */
final class TreeEdits {
    private final String folder;
    private final FileChanges files;
    private final Map<String, Blob> missing;
    private final List<FileEdit> edits = new ArrayList<>();

    private TreeEdits(String folder, FileChanges files) {
        this.folder = folder;
        this.files = files;
        this.missing = new HashMap<>(files.written());
    }

    /** @param tree null if the branch does not exist */
    static List<FileEdit> of(PendingCommit commit, String folder, @Nullable Tree tree) throws IOException {
        TreeEdits made = new TreeEdits(folder, commit.files());
        if (tree != null) {
            switch (commit.scope()) {
                case NAMED ->
                    commit.files().removed().forEach(path -> made.edits.add(new FileEdit.Delete(made.full(path))));
                case WHOLE -> made.sweep(tree);
                case ENDED -> made.markEnded(tree);
            }
        }
        made.missing.forEach((path, blob) -> made.edits.add(new FileEdit.Write(made.full(path), blob.content())));
        return made.edits;
    }

    private void sweep(Tree tree) throws IOException {
        Optional<Tree.Entry> root = tree.find(folder);
        if (root.isEmpty() || root.get().type() != Tree.Type.FOLDER || missing.isEmpty()) {
            edits.add(new FileEdit.Delete(folder));
            return;
        }
        Set<String> parents = new HashSet<>();
        for (String path : missing.keySet()) {
            for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
                String parent = path.substring(0, slash + 1);
                parents.add(parent);
                if (parent.startsWith(FileNames.LIVE)) {
                    parents.add(FileNames.STATUS + parent.substring(FileNames.LIVE.length()));
                }
            }
        }
        sweep(tree, root.get(), parents);
    }

    /** Deletes the files that the commit does not have, and removes from {@link #missing} those that are up to date. */
    private void sweep(Tree tree, Tree.Entry parent, Set<String> parents) throws IOException {
        for (Tree.Entry entry : tree.list(parent)) {
            String path = entry.path().substring(folder.length() + 1);
            Blob wanted = files.written().get(path);
            boolean file = entry.type() == Tree.Type.FILE;
            if (entry.type() == Tree.Type.FOLDER && parents.contains(path + "/")) {
                sweep(tree, entry, parents);
            } else if (file && wanted != null && wanted.id().equals(entry.id())) {
                missing.remove(path);
            } else if (!file
                    || !FileNames.isStatusOfLive(path, files.written().keySet())
                    || files.removed().contains(path)) {
                edits.add(new FileEdit.Delete(entry.path()));
            }
        }
    }

    private void markEnded(Tree tree) throws IOException {
        if (TreeFiles.document(tree, full(FileNames.SYNC)) instanceof ObjectNode sync) {
            edits.add(new FileEdit.Write(full(FileNames.SYNC), SummaryPages.endedSync(sync)));
        }
        tree.readFile(full(FileNames.README))
                .ifPresent(readme ->
                        edits.add(new FileEdit.Write(full(FileNames.README), SummaryPages.endedReadme(readme))));
    }

    private String full(String path) {
        return folder + "/" + path;
    }
}
