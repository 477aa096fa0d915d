package dev.roundtrip.git;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.jgit.errors.LargeObjectException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.jspecify.annotations.Nullable;

/** A commit's files, read straight from the object store. Safe for any number of threads. */
final class CommitTree implements Tree {
    private final Store store;
    private final String commitId;
    private volatile @Nullable ObjectId root;

    CommitTree(Store store, String commitId) {
        this.store = store;
        this.commitId = commitId;
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        if (!path.isEmpty() && !TreePaths.isPlain(path)) {
            return Optional.empty();
        }
        return store.read(repository -> {
            ObjectId top = root(repository);
            if (path.isEmpty()) {
                return Optional.of(new Entry("", Type.FOLDER, top.name()));
            }
            try (TreeWalk walk = TreeWalk.forPath(repository, path, top)) {
                return Optional.ofNullable(walk)
                        .map(found -> new Entry(
                                path,
                                type(found.getRawMode(0)),
                                found.getObjectId(0).name()));
            }
        });
    }

    @Override
    public List<Entry> list(Entry folder) throws IOException {
        if (folder.type() != Type.FOLDER) {
            throw new IOException(folder.path() + " is not a folder.");
        }
        List<Entry> children = store.read(repository -> {
            try (ObjectReader reader = repository.newObjectReader()) {
                List<Entry> found = new ArrayList<>();
                CanonicalTreeParser entry = new CanonicalTreeParser(null, reader, ObjectId.fromString(folder.id()));
                for (; !entry.eof(); entry.next(1)) {
                    found.add(new Entry(
                            entry.getEntryPathString(),
                            type(entry.getEntryRawMode()),
                            entry.getEntryObjectId().name()));
                }
                return found;
            }
        });
        for (Entry child : children) {
            // Git's format allows names that would lead a reader who copies the files out of its own folder.
            if (child.path().contains("/") || !TreePaths.isPlain(child.path())) {
                throw new IOException("Commit " + commitId + " has a file named \"" + child.path() + "\" in /"
                        + folder.path() + ", which Git cannot check out. Remove it.");
            }
        }
        return children.stream()
                .sorted(Comparator.comparing(Entry::path))
                .map(child -> new Entry(TreePaths.child(folder.path(), child.path()), child.type(), child.id()))
                .toList();
    }

    @Override
    public byte[] read(Entry file) throws IOException {
        if (file.type() != Type.FILE && file.type() != Type.LINK) {
            throw new IOException(file.path() + " is not a file.");
        }
        int limit = store.limits().inMemory();
        try {
            return store.read(repository -> {
                try (ObjectReader reader = repository.newObjectReader()) {
                    ObjectId id = ObjectId.fromString(file.id());
                    if (reader.getObjectSize(id, Constants.OBJ_BLOB) > limit) {
                        throw new LargeObjectException(id);
                    }
                    return reader.open(id, Constants.OBJ_BLOB).getBytes(limit);
                }
            });
        } catch (LargeObjectException e) {
            throw new IOException(
                    file.path() + " is larger than " + GitLimits.size(limit)
                            + ", which is too much to read. Split it, or leave it out of the render.",
                    e);
        }
    }

    private ObjectId root(Repository repository) throws IOException {
        ObjectId known = root;
        if (known != null) {
            return known;
        }
        if (!ObjectId.isId(commitId) || !repository.getObjectDatabase().has(ObjectId.fromString(commitId))) {
            throw new NotFetchedException("Commit " + commitId + " is not in the Git cache; fetch it first.");
        }
        try (RevWalk walk = new RevWalk(repository)) {
            ObjectId parsed =
                    walk.parseCommit(ObjectId.fromString(commitId)).getTree().copy();
            root = parsed;
            return parsed;
        }
    }

    private static Type type(int mode) {
        return switch (mode & FileMode.TYPE_MASK) {
            case FileMode.TYPE_TREE -> Type.FOLDER;
            case FileMode.TYPE_SYMLINK -> Type.LINK;
            case FileMode.TYPE_GITLINK -> Type.SUBMODULE;
            default -> Type.FILE;
        };
    }
}
