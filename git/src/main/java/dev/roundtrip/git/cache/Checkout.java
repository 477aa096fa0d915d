package dev.roundtrip.git.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.git.GitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.errors.RepositoryNotFoundException;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.jspecify.annotations.Nullable;

/** A user's working copy. It is only read, and none of its hooks or filters is run. */
public record Checkout(Path root) {
    /**
     * Returns those of the paths that are new, staged, in conflict or changed since the last commit.
     *
     * @param paths from the root, joined by {@code /}
     */
    public List<String> uncommitted(Collection<String> paths) throws GitException {
        IsolatedGitConfig.install();
        FileRepositoryBuilder builder = new FileRepositoryBuilder().setWorkTree(root.toFile());
        try (Repository repository = builder.setMustExist(true).build()) {
            ObjectId head = repository.resolve("HEAD^{tree}");
            DirCache index = repository.readDirCache();
            List<String> found = new ArrayList<>();
            for (String path : paths) {
                if (head == null || !isCommitted(repository, head, index.getEntry(path), path)) {
                    found.add(path);
                }
            }
            return found;
        } catch (RepositoryNotFoundException e) {
            throw new GitException(root + " is not a Git checkout. Clone the source, and name that folder.");
        } catch (IOException e) {
            throw new GitException(
                    "The Git checkout " + root + " cannot be read: " + e.getMessage() + ". Use a fresh clone.");
        }
    }

    private boolean isCommitted(Repository repository, ObjectId head, @Nullable DirCacheEntry staged, String path)
            throws IOException {
        try (TreeWalk walk = TreeWalk.forPath(repository, path, head)) {
            if (walk == null
                    || staged == null
                    || !staged.isMerged()
                    || !staged.getObjectId().equals(walk.getObjectId(0))) {
                return false;
            }
            String committed =
                    new String(repository.open(staged.getObjectId()).getBytes(Integer.MAX_VALUE), ISO_8859_1);
            String local = Files.readString(root.resolve(path), ISO_8859_1);
            // With core.autocrlf or eol=crlf, Git itself checks a file out with other line ends.
            return local.equals(committed) || local.replace("\r\n", "\n").equals(committed);
        }
    }
}
